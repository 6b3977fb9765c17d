"""Each Python peer that is installed, and runs on a CPU, does the work that it is timed on."""

import importlib.util
import runpy

import numpy as np
import pytest
from numpy.fft import fft, fftn, ifft, irfft, rfft

INSTALLED = [name for name in ("numpy", "torch", "jax") if importlib.util.find_spec(name)]
F32, C64 = "float32", "complex64"


def laplacian(x, y):
    return np.diff(x, 2, axis=0)[:, 1:-1] + np.diff(x, 2, axis=1)[1:-1]


def power(spectra):
    return (abs(spectra) ** 2).sum(0)


# The work, x's dtype, y's length and dtype, the axes, and the answer for an x of shape (5, 6).
WORK = [
    ("add", F32, (6, F32), (), lambda x, y: x + y),
    ("fill", F32, (1, F32), (), lambda x, y: np.full_like(x, 1.5)),
    ("region", F32, (1, F32), (), lambda x, y: np.pad(x[1:-1, 1:-1], (2, 0))),
    ("transpose", "uint8", (1, F32), (1, 0), lambda x, y: x.T),
    ("stencil", F32, (1, F32), (), laplacian),
    ("sum", F32, (1, F32), (0,), lambda x, y: x.sum(0)),
    ("sum", F32, (1, F32), (0, 1), lambda x, y: x.sum()),
    ("fft", "complex128", (1, F32), (0,), lambda x, y: fft(x, axis=0)),
    ("fft", C64, (1, F32), (0, 1), lambda x, y: fftn(x)),
    ("rfft", F32, (1, F32), (1,), lambda x, y: rfft(x)),
    ("irfft", C64, (1, F32), (1,), lambda x, y: irfft(x, 11)),
    ("convolve", C64, (6, C64), (1,), lambda x, y: ifft(fft(x) * y)),
    ("convolve", F32, (4, C64), (1,), lambda x, y: irfft(rfft(x) * y)),
    ("psd", C64, (6, F32), (1,), lambda x, y: power(fft(x * y))),
    ("psd", F32, (6, F32), (1,), lambda x, y: power(rfft(x * y))),
]


@pytest.mark.parametrize("name", INSTALLED)
def test_a_peer_gives_the_right_values(source_dir, name):
    peers = runpy.run_path(str(source_dir / "bench" / "peers" / "libraries.py"))
    library = peers["LIBRARIES"][name](False)
    for work, dtype, (length, y_dtype), axes, answer in WORK:
        x, y = library.random((5, 6), dtype), library.random((length,), y_dtype)
        want = answer(np.asarray(x), np.asarray(y))
        call = getattr(library, work)(x, y, library.empty(want.shape, want.dtype.name), axes)
        call()
        got = np.asarray(call())
        if work == "region":
            got, want = got[-3:, -4:], want[-3:, -4:]
        assert (got.shape, got.dtype) == (want.shape, want.dtype), work
        assert np.abs(got - want).max() <= 1e-5 * np.abs(want).max(), work
