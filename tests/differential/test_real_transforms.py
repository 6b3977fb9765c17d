"""Real transforms of odd length, which take rows two at a time, and of several sweeps."""

import numpy as np
import pytest
from library import LAZY, NEW, FftOptions, operand, options
from scipy import fft

SLOW = pytest.mark.slow
TWINS = [
    ("f4", 75, 1),
    *(pytest.param(*case, marks=SLOW) for case in [("f8", 67, 1), ("f4", 45, 0), ("f4", 3**10, 1)]),
]


def transform(library, name, x, length, axis=1):
    """The rows of `x` are transformed along that axis of the device's array."""
    with library.scope():
        given = library.upload(x if axis else x.T.copy())
        along = options(FftOptions, (axis,), (length,), 0, 0)
        got = library.download(getattr(library, name)(NEW, given, along))
    return got if axis else got.T


def assert_each_row_is_near(got, wanted):
    limit = 5e-7 if np.finfo(got.dtype).bits == 32 else 2e-15
    for row, exact in zip(got, wanted, strict=True):
        unit = abs(exact).max() or 1
        assert np.linalg.norm((row - exact) / unit) <= limit * np.linalg.norm(exact / unit)


@pytest.mark.parametrize(("dtype", "length", "axis"), TWINS)
def test_no_row_reaches_its_twin(library, seed, dtype, length, axis):
    """Whichever two rows are twins, some ordinary row has an extreme one for its own."""
    data, huge = np.random.default_rng(seed), np.finfo(dtype).max ** 0.8
    for extreme in (huge, 1 / huge, 0, np.inf, np.nan):
        scales = np.where(data.random(21) < 0.5, extreme, 1)
        finite = np.isfinite(scales)
        x = (data.normal(size=(21, length)) * np.where(finite, scales, 1)[:, None]).astype(dtype)
        spectra = fft.rfft(x.astype(np.longdouble)).astype(np.result_type(x, 1j))
        for name, given, wide in (("rfft", x, np.longdouble), ("irfft", spectra, np.clongdouble)):
            wanted = getattr(fft, name)(given.astype(wide), length)
            given[~finite, length // 3] = extreme
            got = transform(library, name, given, length, axis)
            assert_each_row_is_near(got[finite], wanted[finite])
            assert not np.isfinite(got[~finite]).any()


@SLOW
@pytest.mark.parametrize("key", ["100:20001", "::-3"])
def test_a_part_of_a_long_spectrum_is_stored_from_its_sweep(library, seed, key):
    x = np.random.default_rng(seed).normal(size=(3, 65536)).astype("f4")
    with library.scope():
        part = library.slice(library.rfft(LAZY, library.upload(x), None), f":, {key}")
        got = library.download(library.copy(NEW, operand(part)))
    bounds = (int(word) if word else None for word in key.split(":"))
    assert_each_row_is_near(got, fft.rfft(x.astype("f8"))[:, slice(*bounds)])


@pytest.mark.parametrize("length", [1 << 17, 100_000])
def test_a_long_real_transform_takes_no_more_sweeps_than_a_complex_one(library, length):
    def sweeps(recipe):
        plan = library.explain(NEW, recipe)
        assert "map" not in plan
        return plan.count(" rows of ")

    with library.scope():
        x = library.upload(np.zeros((3, length), "f4"))
        most, spectra = sweeps(library.fft(LAZY, x, None)), library.rfft(LAZY, x, None)
        assert 2 <= sweeps(spectra) <= most
        assert sweeps(library.irfft(LAZY, spectra, None)) == 2 * sweeps(spectra) - 1
