"""`gpuarray selftest`, on a sound driver and on the faulty ones of tests/faults/quirks.c."""

import os
import re
import subprocess

import pytest


@pytest.fixture
def selftest(build_dir):
    def run(*arguments, **environment):
        return subprocess.run(
            [build_dir / "tests/faults/gpuarray-with-quirks", "selftest", *arguments],
            env=os.environ | {"GPUARRAY_CACHE_DIR": "off"} | environment,
            capture_output=True,
            text=True,
        )

    return run


def results_of(done):
    return re.findall(r"^\w+ .* (ok|FAILED|CRASHED|skipped) ", done.stdout, re.MULTILINE)


@pytest.mark.slow
def test_every_case_passes(selftest):
    """tools/drivers runs the GPU style."""
    done = selftest(GPUARRAY_KERNEL_STYLE="")

    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert results_of(done).count("ok") > 40


def test_the_table_says_what_was_tested(selftest):
    done = selftest("--only", "scan", "emulator", GPUARRAY_DEVICE="none such", QUIRK_CRASH="scan")
    for heading in ["gpuarray +\\d", "device +Oclgrind", "driver +Oclgrind", "kernels +gpu style"]:
        assert re.search(f"^{heading}", done.stdout, re.MULTILINE), done.stdout + done.stderr


def test_it_goes_on_after_a_wrong_result_and_a_crash(selftest):
    done = selftest(
        "--only",
        "index",
        QUIRK_MISCOMPILE="= subtract_i32(|=  minimum_i32(",
        QUIRK_CRASH=", c64, v",
    )
    assert done.returncode == 1
    assert results_of(done) == ["FAILED", "CRASHED", "ok"], done.stdout
    assert done.stdout.endswith("\n1 passed, 2 failed, 0 skipped\n")


def test_a_missing_device_is_a_failure(selftest):
    done = selftest("none such")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no device matches" in done.stderr
