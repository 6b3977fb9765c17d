import json
import subprocess
import sys

import pytest


@pytest.fixture
def compare(source_dir, build_dir):
    def run(*arguments, bench=build_dir / "bench" / "gpuarray-bench"):
        command = [sys.executable, source_dir / "bench" / "compare", "--bench", bench, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    return run


def canned(path, times, ending="echo ']}'", kind="work"):
    """Write a program that reports these times, each against a roof of 0.005 ms."""
    opening = {"library": path.name, "device": "a mock", "device_type": "gpu"}
    opening |= {"input_bytes": 1 << 30, "copy_gb_per_s": 3000, "cases": []}
    cases = [
        json.dumps({"id": name, "work": kind, kind: name.split("-")[0], "ms": ms, "roof_ms": 0.005})
        for name, ms in times.items()
    ]
    text = json.dumps(opening).removesuffix("]}") + "\n" + ",\n".join(cases)
    path.write_text(f"#!/bin/sh\necho '{text}'\n{ending}\n")
    path.chmod(0o755)
    return path


def rows_of(done):
    return {row["id"]: row for row in json.loads(done.stdout)["cases"]}


def test_each_case_is_held_to_its_own_target(compare, tmp_path):
    ours = {"fft-64": 1, "fft-256": 1, "fft-1024": 1, "fft-48": 1}
    bench = canned(tmp_path / "bench", ours | {"region": 0.0052, "tiny": 0.0059, "upload": 0.0059})
    canned(tmp_path / "bench-clfft", {"fft-64": 3, "fft-256": 0.97, "fft-48": 2})
    canned(tmp_path / "bench-vkfft", {"fft-64": 0.99, "fft-256": 4})
    done = compare("--json", "--peers", "clfft,vkfft", bench=bench)
    rows = rows_of(done)
    assert done.returncode == 1
    assert {name: (row["best_peer"], row["verdict"]) for name, row in rows.items()} == {
        "fft-64": ("vkfft", "met"),
        "fft-256": ("clfft", "missed"),
        "fft-1024": (None, "no peer"),
        "fft-48": ("clfft", ""),
        "region": (None, "met"),
        "tiny": (None, "met"),
        "upload": (None, "missed"),
    }
    assert rows["fft-48"]["ratio"] == 2


@pytest.mark.parametrize(("ms", "verdict"), [(0.049, "met"), (0.051, "missed")])
def test_a_limit_is_held_whatever_the_roof(compare, tmp_path, ms, verdict):
    done = compare("--json", "--peers", "none", bench=canned(tmp_path / "bench", {"describe": ms}))
    assert rows_of(done)["describe"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("peer", "verdict"),
    [
        ({"sosfilt": 10.1, "sosfilt-long": 5}, "met"),
        ({"sosfilt": 9.9, "sosfilt-long": 50}, "missed"),
        ({"sosfilt-long": 50}, "no peer"),
    ],
)
def test_a_target_may_name_the_peers_time_on_another_case(compare, tmp_path, peer, verdict):
    bench = canned(tmp_path / "bench", {"fft-64": 1, "sosfilt-long": 1})
    canned(tmp_path / "bench-vkfft", peer)
    row = rows_of(compare("--json", "--peers", "vkfft", bench=bench))["sosfilt-long"]
    assert (row["verdict"], row["peers_ms"]) == (verdict, {"vkfft": peer["sosfilt-long"]})


def test_a_peer_that_dies_keeps_the_cases_that_it_finished(compare, tmp_path):
    bench = canned(tmp_path / "bench", {"fft-64": 1, "fft-256": 1})
    canned(tmp_path / "bench-clfft", {"fft-64": 2}, ending="kill -KILL $$")
    canned(tmp_path / "bench-vkfft", {"fft-256": 3}, ending="exec sleep 600")
    done = compare("--peers", "clfft,vkfft,fftw", "--timeout", "2", bench=bench)
    assert done.returncode == 0
    assert "2.000 x peer" in done.stdout
    assert "3.000 x peer" in done.stdout
    assert "clfft: killed by signal 9" in done.stdout
    assert "vkfft: stopped after 2 s" in done.stdout
    assert "fftw: not installed" in done.stdout


def test_a_kernel_fused_by_hand_is_shown_but_is_not_the_peer(compare, tmp_path):
    bench = canned(tmp_path / "bench", {"convolve-1024": 1})
    canned(tmp_path / "bench-vkfft", {"convolve-1024": 4})
    canned(tmp_path / "bench-cufftdx", {"convolve-1024": 0.9})
    done = compare("--json", "--peers", "vkfft,cufftdx", "--cufftdx", "given.so", bench=bench)
    row = rows_of(done)["convolve-1024"]
    assert (row["best_peer"], row["verdict"], row["peers_ms"]["cufftdx"]) == ("vkfft", "met", 0.9)


def test_each_case_of_the_scan_is_held_against_cufft(compare, tmp_path):
    bench = canned(tmp_path / "bench", {"fft-48": 1, "fft-64": 1})
    rows = rows_of(compare("--json", "--lengths", "--peers", "none", bench=bench)).values()
    assert [(row["against"], row["target"]["ratio"]) for row in rows] == [("cufft", 0.95)] * 2


def test_clblast_is_asked_only_for_the_products(compare, tmp_path):
    bench = canned(tmp_path / "bench", {"sort": 1, "matmul": 1, "matvec": 1}, kind="primitive")
    ending = f'echo "$@" >{tmp_path}/asked'
    canned(tmp_path / "bench-clblast", {"matmul": 0.86, "matvec": 0.96}, ending)
    rows = rows_of(compare("--json", "--peers", "clblast", bench=bench))
    assert [row["verdict"] for row in rows.values()] == ["no peer", "met", "missed"]
    assert (tmp_path / "asked").read_text().endswith("-- matmul matvec\n")


def test_cufftdx_is_skipped_without_a_compiler(compare, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    bench = canned(tmp_path / "bench", {"convolve-1024": 1})
    canned(tmp_path / "bench-cufftdx", {"convolve-1024": 0.9})
    done = compare("--peers", "cufftdx", bench=bench)
    assert done.returncode == 0
    assert "cufftdx: skipped, with no --cufftdx LIBRARY: it needs nvcc" in done.stdout


def test_numpy_is_timed_on_the_same_case(compare):
    done = compare("--json", "--device", "cpu", "--size", "1", "--peers", "numpy", "region")
    row = rows_of(done)["region"]
    assert json.loads(done.stdout)["problems"] == []
    assert row["ratio"] == row["peers_ms"]["numpy"] / row["ms"]


def test_mistakes_are_named(compare, tmp_path):
    for done, message in [
        (compare("nonsense"), "no case 'nonsense'"),
        (compare("--peers", "abacus"), "no peer 'abacus'"),
        (compare(bench=tmp_path / "absent"), "cannot run"),
    ]:
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
