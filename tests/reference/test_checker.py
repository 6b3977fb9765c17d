"""ga_check passes what the device computes, and catches errors that are planted in it.

GPUARRAY_TEST_SEED chooses other pipelines, and GPUARRAY_TEST_CASES how many.
"""

import os

import numpy as np
import pipelines
import pytest
from differential.library import LAZY, NEW
from pipelines import Pipeline, check, describe, pick, recipe_of

FIRST_SEED = 10**6 * int(os.environ.get("GPUARRAY_TEST_SEED", "0"))


def seeds(default):
    return range(FIRST_SEED, FIRST_SEED + int(os.environ.get("GPUARRAY_TEST_CASES", default)))


# ---- No false alarm ----


def assert_no_alarm(ga, out, shape, dtype, chosen, most_steps):
    alarms, checked = [], 0
    for seed in chosen:
        random = np.random.default_rng(seed)
        case = shape, dtype, seed, pick(random, pipelines.SIGNALS)
        steps = pipelines.any_steps(random, most_steps)
        with ga.scope():
            got = Pipeline(ga, out, *case[:3]).run(case[3], steps)
            complaint, report = check(ga, got, recipe_of(ga, *case, steps))
        checked += report.unchecked < report.size / 10
        if report.differing:
            alarms.append(f"{describe(*case, steps)}\n{complaint}")
    assert not alarms, "\n".join(alarms)
    assert checked >= 0.8 * len(chosen)


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "dtype"), [((4, 1024), "c8"), ((3, 101), "c16")])
def test_pipelines_run_step_by_step_raise_no_alarm(styled, shape, dtype):
    """The steps share their kernels, so many pipelines cost little more than one."""
    assert_no_alarm(styled, NEW, shape, dtype, seeds(300), 6)


@pytest.mark.slow
def test_fused_pipelines_raise_no_alarm(styled):
    assert_no_alarm(styled, LAZY, (4, 256), "c8", seeds(6), 3)


# ---- No error missed. The results come from the host, so no kernel is built. ----


def planted_errors(values, random, size):
    """Errors of `size` in the whole, or of ten times that in one place, and gross ones."""
    rows = np.atleast_2d(values)
    row, column = (random.integers(extent) for extent in rows.shape)
    rms = np.sqrt(np.mean(np.abs(rows[row]) ** 2))

    one_off, swapped = rows.copy(), rows.copy()
    one_off[row, column] += 10 * size * rms
    other = np.argmax(np.abs(rows[row] - rows[row, column]))
    swapped[row, [column, other]] = rows[row, [other, column]]
    errors = {
        "a scale": rows * (1 + size),
        "noise": rows + size * rms * random.standard_normal(rows.shape),
        "one element": one_off,
        "zeros": np.zeros_like(rows),
        "two swapped": swapped,
        "a conjugate": rows.conj(),
    }
    return {
        name: wrong.reshape(values.shape).astype(values.dtype)
        for name, wrong in errors.items()
        if np.abs(wrong - rows).max() >= size * rms
    }


def assert_errors_caught(ga, shape, dtype, seed, signal, steps):
    size = 1e-3 * np.finfo(dtype).eps / np.finfo("f4").eps
    case = describe(shape, dtype, seed, signal, steps)
    with ga.scope():
        recipe = recipe_of(ga, shape, dtype, seed, signal, steps)
        values = ga.download(recipe, by_reference=True)
        complaint, report = check(ga, ga.upload(values), recipe)
        assert (complaint, report.unchecked) == ("", 0), case
        errors = planted_errors(values, np.random.default_rng(seed), size)
        assert {"a scale", "one element", "zeros"} <= errors.keys()
        for name, wrong in errors.items():
            assert "differ" in check(ga, ga.upload(wrong), recipe)[0], f"{name} passed in {case}"


@pytest.mark.parametrize(("shape", "dtype", "count"), [((4, 256), "c8", 30), ((3, 101), "c16", 8)])
def test_errors_are_caught_after_up_to_sixteen_transforms(ga, shape, dtype, count):
    for seed in seeds(count):
        random = np.random.default_rng(seed)
        steps = pipelines.tame_steps(random, 16 if seed % 2 else random.integers(1, 16))
        assert_errors_caught(ga, shape, dtype, seed, pick(random, pipelines.NOISES), steps)


@pytest.mark.parametrize(
    ("signal", "length", "round_trips"),
    [
        (pipelines.gaussian, 65536, 2),
        (pipelines.gaussian, 4096, 3),
        (pipelines.offset, 65536, 1),
        (pipelines.offset, 16384, 8),
        (pipelines.tone, 16384, 8),
        (pipelines.impulses, 4096, 8),
        (pipelines.pulse, 1000, 8),
    ],
)
def test_errors_are_caught_after_round_trips_of_long_rows(ga, signal, length, round_trips):
    assert_errors_caught(ga, (1, length), "c8", 0, signal, [pipelines.round_trip] * round_trips)


@pytest.mark.parametrize("step", [pipelines.less_plane_mean, pipelines.less_mean])
def test_the_error_of_a_subtracted_mean_stays_in_bin_0(ga, step):
    steps = [step] + [pipelines.spectrum] * (step is pipelines.less_mean)
    assert_errors_caught(ga, (2, 16384), "c8", 0, pipelines.offset, steps)


@pytest.mark.parametrize("step", [pipelines.less_first, pipelines.held_edge])
def test_an_error_that_is_repeated_along_a_row_adds_up_in_its_spectrum(ga, step):
    """The first sample comes back from a round trip a few epsilons of the RMS away from its 0."""
    values = pipelines.gaussian(np.random.default_rng(0), (1, 16384))
    values[0, [0, 15]] = 0
    p = Pipeline(ga, LAZY, values.shape, "c8", 0)
    recipe = step(p, pipelines.round_trip(p, p.upload(values)))
    values[0, [0, 15]] = 4e-7
    p = Pipeline(ga, LAZY, values.shape, "c8", 0)
    got = ga.download(step(p, p.upload(values)), by_reference=True)
    assert check(ga, ga.upload(got), recipe)[0] == ""
