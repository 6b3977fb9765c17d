"""Each Python peer that is installed, and runs on a CPU, does the work that it is timed on."""

import importlib.util
import runpy

import numpy as np
import pytest
from numpy.fft import fft, fftn, fftshift, ifft, irfft, rfft

ON_A_CPU = ("numpy", "scipy", "torch", "jax")
INSTALLED = [name for name in ON_A_CPU if importlib.util.find_spec(name)]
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


def delay(x, y):
    cross = rfft(x) * rfft(y).conj()
    return irfft(cross / (abs(cross) + 1e-6)).max(1)


def denoise(x, y):
    p = abs(rfft(x)) ** 2
    return irfft(rfft(x) * p / (p + p.mean(1, keepdims=True)))


def split_steps(u, d):
    for _ in range(4):
        u = ifft(fft(u) * d)
        u = u * np.exp(0.1j * abs(u) ** 2)
    return u


def channelizer(x, taps):
    return fft([(x[row : row + 8] * taps).sum(0) for row in range(3)])


# The program, x's dtype, y's shape and dtype, and the answer for an x of shape (10, 6).
UNUSED = (1,), F32
PROGRAMS = [
    ("softmax", F32, UNUSED, lambda x, y: np.exp(x) / np.exp(x).sum(1)[:, None]),
    ("standardise", "float64", UNUSED, lambda x, y: ((x.T - x.mean(1)) / x.std(1)).T),
    ("normalised_spectrum", C64, UNUSED, lambda x, y: fft(x) / abs(fft(x)).max(1)[:, None]),
    ("peak_bin", C64, UNUSED, lambda x, y: abs(fft(x)).argmax(1)),
    ("waterfall", C64, ((6,), F32), lambda x, y: fftshift(20 * np.log10(abs(fft(x * y))), 1)),
    ("max_hold", C64, ((6,), F32), lambda x, y: abs(fft(x * y)).max(0) ** 2),
    ("cross_spectrum", C64, ((10, 6), C64), lambda x, y: np.vecdot(fft(y), fft(x), axis=0)),
    ("delay", "float64", ((10, 6), "float64"), delay),
    ("denoise", F32, UNUSED, denoise),
    ("split_steps", C64, ((6,), C64), split_steps),
    ("channelizer", C64, ((8, 6), F32), channelizer),
    ("statistics", F32, UNUSED, lambda x, y: np.array([x.min(), x.max(), x.mean(), x.var()])),
]


@pytest.fixture(params=INSTALLED)
def library(source_dir, request):
    peers = runpy.run_path(str(source_dir / "bench" / "peers" / "libraries.py"))
    return peers["LIBRARIES"][request.param](False)


def test_a_peer_runs_the_right_programs(library):
    noise = np.random.default_rng(0).normal

    def operand(shape, dtype):
        values = noise(size=shape) + (1j * noise(size=shape) if dtype == C64 else 0)
        return values.astype(dtype) / 2

    for name, dtype, y_type, answer in PROGRAMS:
        x, y = operand((10, 6), dtype), operand(*y_type)
        want = answer(x, y)
        call = library.program(name, library.xp.asarray(x), library.xp.asarray(y))
        call()
        got = np.asarray(call())
        assert (got.shape, got.dtype) == (want.shape, want.dtype), name
        assert np.abs(got - want).max() <= 1e-4 * np.abs(want).max(), name


def test_a_peer_gives_the_right_values(library):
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
