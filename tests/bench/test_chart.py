import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest


@pytest.fixture
def chart(source_dir):
    def run(report, *options):
        command = [sys.executable, source_dir / "bench" / "chart", *options]
        return subprocess.run(command, input=json.dumps(report), capture_output=True, text=True)

    return run


def case(name, ms, **peers_ms):
    best = min(peers_ms, key=peers_ms.get, default=None)
    return {"id": name, "ms": ms, "peers_ms": peers_ms, "best_peer": best}


def test_bars_go_either_way_from_one_on_a_logarithmic_scale(chart):
    cases = [case("slow", 2, jax=1), case("fast", 1, jax=9, torch=4), case("alone", 1)]
    picture = ElementTree.fromstring(chart({"device": "A <&> B", "cases": cases}).stdout)

    words = [element.text for element in picture.findall("{*}text")]
    assert words[0].endswith("on A <&> B")
    assert words[1:4] == ["gpuarray is faster", "the peer is faster", "The scale is logarithmic."]
    assert words[-4:] == ["fast", "4.00 x torch", "slow", "0.50 x jax"]
    _, fast, slow = (rect.attrib for rect in picture.findall("{*}rect"))
    assert float(fast["width"]) == pytest.approx(2 * float(slow["width"]), abs=0.2)
    assert float(slow["x"]) + float(slow["width"]) == pytest.approx(float(fast["x"]), abs=0.2)


def test_a_scan_has_a_dot_for_each_case_by_its_points_and_ratio(chart):
    ratios = {"fft-10": 1, "rfft-100": 2, "fft-10x100": 4, "fft-7": None}
    cases = [{"id": name, "ratio": ratio, "against": "cufft"} for name, ratio in ratios.items()]
    picture = ElementTree.fromstring(chart({"device": "A", "cases": cases}, "--lengths").stdout)

    dots = picture.findall("{*}circle")[4:]  # after those of the legend
    (x0, x1, x2), (y0, y1, y2) = ([float(dot.get(key)) for dot in dots] for key in ("cx", "cy"))
    assert x2 - x1 == pytest.approx(x1 - x0, abs=0.2)
    assert y2 - y1 == pytest.approx(y1 - y0, abs=0.2)
    assert x0 < x1
    assert y0 > y1
    assert len({dot.get("fill") for dot in dots}) == 3


@pytest.mark.parametrize(
    ("report", "cause"),
    [([1], "not that of"), ({"device": "", "cases": [case("alone", 1)]}, "beside a peer")],
)
def test_a_report_with_nothing_to_draw_is_refused(chart, report, cause):
    done = chart(report)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
