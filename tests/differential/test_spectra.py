"""Where NumPy's transforms are exactly real, or barely finite, so are ours."""

import numpy as np
import pytest
from library import NEW, Failure, FftOptions, options

SLOW = pytest.mark.slow
NORMS = ("backward", "ortho", "forward")
NATIVE, CLFFT = 1, 2

# Every method: even and odd, Bluestein's in the kernel and outside, and several sweeps.
METHODS = [
    (4, NATIVE),
    (17, NATIVE),
    *(pytest.param(n, NATIVE, marks=SLOW) for n in (1, 2, 45, 34, 1000, 2018, 65537, 1 << 17)),
    *(pytest.param(n, CLFFT, marks=SLOW) for n in (12, 15)),
]
each_method = pytest.mark.parametrize(("length", "engine"), METHODS)


def transform(library, name, array, lengths, engine=NATIVE, norm="backward"):
    axes = range(array.ndim - len(lengths), array.ndim)
    chosen = options(FftOptions, tuple(axes), lengths, NORMS.index(norm), engine)
    with library.scope():
        try:
            return library.download(getattr(library, name)(NEW, library.upload(array), chosen))
        except Failure as failure:
            if "built without clFFT" in str(failure):
                pytest.skip("the library was built without clFFT")
            raise


def assert_near(got, wanted):
    assert np.all(abs(got - wanted) <= 1e-5 * abs(wanted).max(-1, keepdims=True))


def assert_ends_are_real(spectra, lengths):
    ends = spectra[(..., *np.ix_(*([0] if n % 2 else [0, n // 2] for n in lengths)))]
    assert not ends.imag.any()
    assert not np.signbit(ends.imag).any()


@each_method
def test_frequency_0_and_nyquists_are_exactly_real(library, length, engine):
    signals = np.random.default_rng(0).standard_normal((5, length), "f4")
    spectra = transform(library, "rfft", signals, (length,), engine)
    assert_near(spectra, np.fft.rfft(signals))
    assert_ends_are_real(spectra, (length,))


@SLOW
@pytest.mark.parametrize("lengths", [(16, 6), (34, 5), (4, 17, 8)], ids=str)
def test_so_they_are_on_several_axes(library, lengths):
    signal = np.random.default_rng(0).standard_normal(lengths)
    spectrum = transform(library, "rfft", signal, lengths, norm="ortho")
    assert_near(spectrum, np.fft.rfftn(signal, norm="ortho"))
    assert_ends_are_real(spectrum, lengths)


def impulses(length, heights, dtype):
    rows = np.zeros((5, length), dtype)
    rows[range(5), np.array([0, 1, 2, length // 2, -1]) % length] = heights
    return rows


@each_method
def test_a_huge_impulse_has_a_finite_spectrum(library, length, engine):
    signals = impulses(length, [3e38, 2e38, -3e38, 3e38, 2e38], "f4")
    spectra = transform(library, "rfft", signals, (length,), engine)
    assert_near(spectra, np.fft.rfft(signals.astype("f8")))


@SLOW
@each_method
def test_an_inverse_is_finite_if_its_plain_sums_are(library, length, engine):
    halves = impulses(length // 2 + 1, [3e38, 1.6e38, 1.6e38j, 1.6e38, -1.6e38], "c8")
    signals = transform(library, "irfft", halves, (length,), engine)
    assert_near(signals, np.fft.irfft(halves.astype("c16"), length))

    spectra = impulses(length, [3e38, 2e38j, -3e38, 3e38, 2e38], "c8")
    signals = transform(library, "ifft", spectra, (length,), engine, "ortho")
    assert_near(signals, np.fft.ifft(spectra.astype("c16"), norm="ortho"))
