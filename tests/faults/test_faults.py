"""Injected faults, eight threads, and a long run: the plain programs beside this file."""

import json
import os
import re
import subprocess

import pytest

# Between them these cross every layer, with few kernels to build.
QUICK_SCENES = [
    *["contexts", "transfers", "two-queues", "profile", "opencl-objects", "budget", "formula"],
    *["verified", "mismatch", "kernel", "kernel-default", "bad-kernel", "disk-cache", "npy"],
]

# How far a peak may rise from the first quarter of a million calls to the last.
SLACK = {
    "library objects": 200,
    "library bytes": 512 << 10,
    "device bytes": 32 << 10,
    "heap bytes": 1 << 20,
    "resident bytes": 4 << 20,
}


@pytest.fixture
def run(build_dir):
    def run(program, *arguments, **environment):
        if program != "threads":
            environment["GPUARRAY_TEST_LEAKS"] = "keeps programs for reuse, and has its own ledger"
        return subprocess.run(
            [build_dir / "tests" / "faults" / f"gpuarray-{program}", *map(str, arguments)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return run


def output_of(done):
    assert done.returncode == 0, done.stdout + done.stderr[-4000:]
    return done.stdout


@pytest.mark.parametrize("scenes", [QUICK_SCENES, pytest.param([], marks=pytest.mark.slow)])
def test_every_fault_is_survived(run, tmp_path, scenes):
    report = output_of(run("faults", tmp_path, *scenes))
    counts = re.findall(r"(\S+) +(\d+) allocations, +(\d+) calls", report)
    assert len(counts) >= len(QUICK_SCENES)
    for scene, allocations, calls in counts:
        assert (int(allocations) == 0) == (scene == "first-listing"), scene
        assert (int(calls) == 0) == (scene == "kernel-default"), scene
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.parametrize(
    ("scene", "findings"),
    [
        ("planted-leak", ["leaked", "bytes from calloc", "from clEnqueueMarkerWithWaitList"]),
        ("planted-damage", ["the input is damaged"]),
    ],
)
def test_the_sweep_finds_a_planted_mistake(run, tmp_path, scene, findings):
    done = run("faults", tmp_path, scene)
    assert done.returncode != 0
    assert all(finding in done.stdout for finding in findings), done.stdout


def test_the_sweep_stands_in_for_every_call_to_the_driver(build_dir):
    def symbols(pattern, path):
        return set(
            re.findall(pattern, subprocess.check_output(["nm", build_dir / path], text=True))
        )

    called = symbols(r"U (cl[A-Z]\w+)", "libgpuarray/libgpuarray-1.a")
    wrapped = symbols(r"T __wrap_(\w+)", "tests/faults/gpuarray-faults")
    sub_devices = {"clCreateSubDevices", "clRetainDevice", "clReleaseDevice"}  # kept for good
    assert called - wrapped == sub_devices | {"clGetExtensionFunctionAddressForPlatform"}


@pytest.mark.parametrize("steps", [100, pytest.param(1000, marks=pytest.mark.slow)])
def test_eight_threads_get_right_results(run, steps):
    assert "launches" in output_of(run("threads", steps, GPUARRAY_CACHE_DIR="off"))


def test_mixed_calls_leave_nothing_held(run):
    peaks = json.loads(output_of(run("soak", 20_000, GPUARRAY_CACHE_DIR="off")))
    assert min(peaks["library objects"]) > 0


@pytest.mark.slow
def test_a_million_calls_leave_memory_flat(run):
    peaks = json.loads(output_of(run("soak", 1_000_000, GPUARRAY_CACHE_DIR="off")))
    for measure, slack in SLACK.items():
        assert 0 < peaks[measure][-1] <= peaks[measure][0] + slack, peaks
