"""Row programs in a process of their own: in place under Oclgrind, and on a small stack."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from programs import IN_PLACE

SLOW = pytest.mark.slow

# tests/engine/test_emulated.py gives the reasons.
BUILD_OPTIONS = {"gpu": "-O1", "cpu": "-O1 -Drestrict="}


def run_apart(build_dir, style, names, launcher=(), **settings):
    script = Path(__file__).with_name("apart.py")
    done = subprocess.run(
        [*launcher, sys.executable, script, build_dir, style, *names],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.split() == list(names)


@pytest.mark.unsanitized("the time goes to Oclgrind, and ASan would multiply it")
@pytest.mark.parametrize("style", ["gpu", pytest.param("cpu", marks=SLOW)])
def test_programs_in_place_are_right_with_no_race(build_dir, tmp_path, style):
    log = tmp_path / "oclgrind.log"
    oclgrind = ["oclgrind", "--data-races", "--check-api", "--max-errors", "3", "--log", log]
    oclgrind += ["--compute-units", "4", "--build-options", BUILD_OPTIONS[style]]
    run_apart(
        build_dir, style, IN_PLACE, oclgrind, GPUARRAY_DEVICE="Oclgrind", GPUARRAY_CACHE_DIR="off"
    )
    assert log.read_text() == ""


@pytest.mark.unsanitized("ASan's frames are larger")
@pytest.mark.parametrize(
    "name", ["longest_chains", *(pytest.param(x, marks=SLOW) for x in ("convolutions", "scans"))]
)
def test_a_thread_of_128_kib_is_enough(build_dir, library, name):
    run_apart(build_dir, library.style, [name])
