import itertools
from ctypes import c_int64

import numpy as np
import pytest
from differential.library import LAZY, NEW, NULL, FftOptions, Ints, operand, options
from scipy import signal


def hilbert(ga, out, x, n=None, axis=-1, norm=0):
    return ga.hilbert(out, ga.upload(x), options(FftOptions, (axis,), (n,) if n else Ints(), norm))


def resample(ga, out, x, length, axis=-1):
    return ga.resample(out, ga.upload(x), c_int64(length), axis)


@pytest.mark.parametrize(("dtype", "result"), [("f4", "c8"), ("i2", "c8"), ("f8", "c16")])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_hilbert(ga, check, noise, dtype, result, axis):
    x = noise((6, 7, 16), dtype)
    for n, norm in zip((None, 1, 2, 3, 10, 37), itertools.cycle(range(3))):
        check(hilbert(ga, LAZY, x, n, axis, norm), signal.hilbert(x.astype("f8"), n, axis), result)


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_resample_between_all_short_lengths(ga, check, noise, dtype):
    for samples, length in itertools.product(range(1, 10), repeat=2):
        x = noise((2, samples), dtype)
        check(resample(ga, LAZY, x, length), signal.resample(x, length, axis=-1), dtype)


@pytest.mark.parametrize(("dtype", "result"), [("i2", "f4"), ("i4", "f8"), ("c8", "c8")])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_resample_on_any_axis(ga, check, noise, dtype, result, axis):
    x = noise((20, 21, 22), dtype)
    for length in (12, 21, 50):
        expected = signal.resample(x.astype(np.result_type(x, "f8")), length, axis=axis)
        check(resample(ga, LAZY, x, length, axis), expected, result)


def test_an_empty_batch(ga, check, noise):
    check(hilbert(ga, NEW, noise((0, 8)), 10), np.empty((0, 10)), "c8")
    for dtype, length in itertools.product(("f4", "c8"), (4, 12)):
        check(resample(ga, NEW, noise((0, 8), dtype), length), np.empty((0, length)), dtype)


def test_a_large_tone_does_not_overflow(ga, check):
    tone = 2e38 * np.cos(2 * np.pi * np.arange(64) / 16)
    check(hilbert(ga, LAZY, tone.astype("f4")), signal.hilbert(tone), "c8")
    check(resample(ga, LAZY, tone.astype("f4"), 96), signal.resample(tone, 96), "f4")


def test_a_row_is_one_launch(styled, noise):
    ga = styled
    recipes = [ga.abs(LAZY, hilbert(ga, LAZY, noise((9, 256)), n)) for n in (None, 225, 512)]
    for dtype, length in itertools.product(("f4", "c8"), (128, 225, 512)):
        recipes.append(resample(ga, LAZY, noise((9, 256), dtype), length))
    assert [len(ga.explain(NEW, recipe).splitlines()) for recipe in recipes] == [1] * 9


def run_and_compare(ga, recipe, expected):
    got = ga.copy(NEW, operand(recipe))
    assert np.linalg.norm(ga.download(got) - expected) <= 1e-6 * np.linalg.norm(expected)
    ga.require(ga.c.ga_check(got, recipe, NULL) == 0)


def test_hilbert_on_the_device(styled, noise):
    x = noise((5, 64)) + 3
    run_and_compare(styled, hilbert(styled, LAZY, x), signal.hilbert(x.astype("f8")))


def test_resample_on_the_device(styled, noise):
    x = noise((5, 24), "c8")
    expected = signal.resample(x.astype("c16"), 16, axis=-1)
    run_and_compare(styled, resample(styled, LAZY, x, 16), expected)
