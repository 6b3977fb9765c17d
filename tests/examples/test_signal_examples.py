import os
import re
import subprocess

import pytest


@pytest.fixture
def run(build_dir):
    def example(name, **environment):
        command = [build_dir / "examples" / name]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)

    return example


def output_of(done):
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def error_in(output):
    return float(re.search(r"within (\S+)", output).group(1))


def test_the_filter_leaves_only_the_low_tone(run):
    assert 0 < error_in(output_of(run("fir"))) < 1e-4


def test_registration_finds_the_shift(run):
    assert "found a shift of (23, -41)" in output_of(run("registration"))


def test_verifying_an_example_raises_no_alarm(run):
    done = run("registration", GPUARRAY_VERIFY="1")
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"GPUARRAY_VERIFY: [1-9]\d* operations, 0 wrong; .*\n", done.stderr)


def test_the_solver_is_right_and_its_loop_costs_nothing(run):
    output = output_of(run("split_step"))
    assert 0 < error_in(output) < 1e-3
    for cost in ("allocations", "builds", "waits"):
        assert f"{cost} in the loop: 0\n" in output


@pytest.mark.parametrize("name", ["fir", "registration", "split_step"])
def test_with_no_device_an_example_says_so_once_and_fails(run, name):
    done = run(name, GPUARRAY_DEVICE="abacus")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("no device matches") == 1
