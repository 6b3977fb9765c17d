import csv
import json
import os
import subprocess

import pytest


@pytest.fixture
def bench(build_dir):
    def run(*arguments, peer="", **environment):
        command = [build_dir / "bench" / f"gpuarray-bench{peer}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return run


def cases_of(done):
    return {case["id"]: case for case in json.loads(done.stdout)["cases"]}


def test_json_describes_and_times_each_case(bench):
    ids = ["region", "sum-short", "tiny", "describe", "download"]
    done = bench("--json", "--size", "1", *ids)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["device"]
    cases = cases_of(done)
    assert list(cases) == ids
    assert all(case["ms"] > 0 and case["roof_ms"] > 0 for case in cases.values())
    assert cases["region"]["x"] == {"dtype": "f32", "shape": [512, 512]}
    assert cases["region"]["bytes"] == 2 * 510 * 510 * 4
    assert cases["sum-short"]["z"] == {"dtype": "f32", "shape": [65536]}
    assert cases["sum-short"]["bytes"] == 5 * 65536 * 4


def test_transforms_take_any_length(bench):
    done = bench("--json", "--size", "1", "fft-32", "psd-real-32")
    assert done.returncode == 0, done.stdout + done.stderr
    cases = cases_of(done)
    assert cases["fft-32"]["x"] == {"dtype": "c64", "shape": [4096, 32]}
    assert cases["psd-real-32"]["z"] == {"dtype": "f32", "shape": [17]}


@pytest.mark.unsanitized("it repeats a large check, and the checker's own tests run under ASan")
def test_a_check_also_reports_its_host_memory(bench):
    done = bench("--json", "--size", "16", "check-32")
    assert done.returncode == 0, done.stdout + done.stderr
    assert 0 < cases_of(done)["check-32"]["host_memory"] < 2


def test_the_sweep_prints_each_ratio_under_its_dtype(bench):
    done = bench("--sweep", "--size", "1", "transpose/odd/u8")
    assert done.returncode == 0, done.stdout + done.stderr
    *_, heading, row = done.stdout.splitlines()
    name, ratio = row.split()
    assert name == "transpose"
    assert float(ratio) >= 0
    assert len(row) == heading.rindex("u8") + len("u8")


def test_the_sweep_has_every_permutation_of_four_axes(bench):
    ids = bench("--sweep", "--list", "permute").stdout.split()
    orders = {name.split("/")[0].removeprefix("permute-") for name in ids}
    assert len(set(ids)) == 24 * 2 * 5
    assert len(orders) == 24
    assert all(sorted(order) == list("0123") for order in orders)


def test_the_scan_has_each_7_smooth_length_complex_and_real(bench):
    ids = bench("--lengths", "--list").stdout.split()
    smooth = [length for length in range(2, 20001) if 210**15 % length == 0]
    assert ids[: 2 * len(smooth)] == [f"{kind}-{n}" for n in smooth for kind in ("fft", "rfft")]
    assert {"fft-1048576", "rfft-1080x1920", "fft-128x128x128"} < set(ids)


def test_a_first_call_is_checked_too(bench):
    done = bench("--json", "--first", "--size", "1", "cumsum", "wave", "fir-3")
    assert done.returncode == 0, done.stdout + done.stderr
    assert cases_of(done)["fir-3"]["y"]["shape"] == [3]


def test_the_standard_cases_are_those_with_targets(bench, source_dir):
    with (source_dir / "bench" / "targets.csv").open() as file:
        targets = list(csv.DictReader(file))
    ids = set(bench("--list").stdout.split())
    assert ids - {"check-1024"} == {row["id"] for row in targets if row["device_type"] == "gpu"}
    assert ids == {row["id"] for row in targets}


def test_a_wrong_result_is_reported_and_the_rest_go_on(bench, tmp_path):
    driver = tmp_path / "drops-launches.so"
    source = b"int clEnqueueNDRangeKernel(void) { return 0; }"
    subprocess.run(["cc", "-shared", "-x", "c", "-", "-o", driver], input=source, check=True)
    done = bench("--json", "--size", "1", "tiny", "upload", LD_PRELOAD=str(driver))
    cases = cases_of(done)
    assert done.returncode == 1
    assert "wrong result: element 0" in cases["tiny"]["error"]
    assert "ms" not in cases["tiny"]
    assert cases["upload"]["ms"] > 0
    assert "1 of 2 cases failed" in done.stderr


def test_the_check_agrees_with_fftw(bench):
    ids = ["fft-17", "fft-double-8", "rfft-9", "irfft-8", "irfft-9", "convolve-12"]
    ids += ["convolve-real-9", "psd-12", "psd-real-8", "fft-2d", "rfft-6x9", "single-3x4x5"]
    done = bench("--json", "--device", "cpu", "--size", "1", *ids, peer="-fftw")
    assert done.returncode == 0, done.stdout + done.stderr
    assert list(cases_of(done)) == ids


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["add", "nonsense"], 2, "no case 'nonsense'"),
        (["fft-0"], 2, "no case 'fft-0'"),
        (["fft-2x2x2x2"], 2, "no case"),
        (["psd-4x4"], 2, "no case"),
        (["fft-12x"], 2, "no case 'fft-12x'"),
        (["fft-99999999999999999999"], 2, "no case"),
        (["--sweep", "fft"], 2, "contains 'fft'"),
        (["--size", "0"], 2, "from 1 to 16384, not '0'"),
        (["--size", "big"], 2, "not 'big'"),
        (["--fast"], 2, "--help"),
        (["--device", "abacus", "add"], 1, "abacus"),
    ],
)
def test_bad_arguments_are_named_before_anything_runs(bench, arguments, status, message):
    done = bench(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
