"""The GPU-style kernels under Oclgrind, which finds races and bad accesses that a CPU hides."""

import os
import subprocess

import pytest

# Oclgrind cannot run the 128-bit integers that its optimiser makes of sixteen bytes.
BYTES = "--build-options -O1"

# A family, Oclgrind's options, and a phrase that the plans must hold.
RUNS = [
    ("map", BYTES, "map of"),
    ("tile", "", "tiled map"),
    ("reduce", BYTES, "in splits"),
    ("scan", "", "cumulative"),
    ("fft-lengths", "", "Bluestein"),
    ("fft-pipelines", "", "summed"),
    ("real-pipelines", "--max-wgsize 1", "fft of"),
    ("long-ffts", "--max-wgsize 32 --local-mem-size 4096", "t0 -> t1"),
]


@pytest.fixture
def emulate(build_dir, tmp_path):
    def run(family, *options):
        """Give the finished process, and what Oclgrind found."""
        log = tmp_path / "oclgrind.log"
        # Not --uniform-writes: at an edge, a tile's work-items store one value twice by design.
        checks = ["--data-races", "--check-api", "--max-errors", "3"]
        program = build_dir / "tests" / "engine" / "gpuarray-emulated"
        done = subprocess.run(
            ["oclgrind", *checks, "--log", log, *options, program, family],
            env=os.environ | {"GPUARRAY_DEVICE": "Oclgrind", "GPUARRAY_CACHE_DIR": "off"},
            capture_output=True,
            text=True,
        )
        assert done.stdout.startswith("Oclgrind"), done.stderr
        return done, log.read_text()

    return run


@pytest.mark.parametrize(("family", "options", "phrase"), RUNS)
def test_kernels_are_right_with_no_race_or_bad_access(emulate, family, options, phrase):
    done, findings = emulate(family, "--compute-units", "4", *options.split())
    assert findings == ""
    assert done.returncode == 0, done.stdout + done.stderr
    assert phrase in done.stdout


def test_a_missing_barrier_is_found(emulate):
    assert emulate("one-fft")[1] == ""
    assert "data race" in emulate("one-fft", "--build-options", "-Dbarrier=mem_fence")[1]


def test_a_read_one_element_too_far_is_found(emulate):
    assert "Invalid read" in emulate("past-the-end")[1]
