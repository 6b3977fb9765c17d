import math
import os
import re
import subprocess

import pytest


@pytest.fixture
def run(build_dir):
    def example(name, *arguments, **environment):
        command = [build_dir / "examples" / name, *arguments]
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


@pytest.mark.slow
def test_the_radar_finds_its_targets_and_no_others(run):
    found = re.findall(r"range (\d+), Doppler (\S+)", output_of(run("range_doppler")))
    assert found == [("40", "-9"), ("200", "3"), ("333", "12")]


@pytest.mark.slow
def test_heat_decays_as_the_stencils_eigenvalue_says(run):
    decay, error = re.search(r"to (\S+), .* of (\S+)", output_of(run("heat_3d", "24"))).groups()
    factor = 1 - 0.2 * sum(1 - math.cos(2 * math.pi * wave / 24) for wave in (1, 2, 1))
    assert float(decay) == pytest.approx(factor**102, abs=1e-6)
    assert 0 < float(error) < 1e-4


@pytest.mark.slow
def test_the_flow_follows_its_exact_solution_and_is_dealiased(run):
    errors = dict(re.findall(r"(.*): relative error (\S+)", output_of(run("navier_stokes"))))
    assert list(errors) == ["flow along x", "flow along y", "flow along z", "dealiasing"]
    assert all(0 < float(error) < 2e-5 for error in errors.values())


@pytest.mark.slow
def test_the_mri_image_is_recovered_and_the_loop_waits_only_to_look(run):
    output = output_of(run("mri"))
    iterations, waits = map(int, re.search(r"(\d+) iterations, with (\d+)", output).groups())
    assert 0 < error_in(output) < 1e-3
    assert iterations < 200
    assert waits == iterations // 10


SIZED = ["heat_3d", "mri", "navier_stokes", "range_doppler"]


@pytest.mark.parametrize("name", SIZED)
@pytest.mark.parametrize("size", ["3", "32x", "4294967328"])
def test_a_bad_size_gets_the_usage(run, name, size):
    done = run(name, size)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"usage: {name} [")


@pytest.mark.parametrize("name", ["fir", "registration", "split_step", *SIZED])
def test_with_no_device_an_example_says_so_once_and_fails(run, name):
    done = run(name, GPUARRAY_DEVICE="abacus")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("no device matches") == 1
