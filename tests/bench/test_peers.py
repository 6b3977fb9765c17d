"""Each Python peer that is installed, and runs on a CPU, does the work that it is timed on."""

import importlib.util
import runpy

import numpy as np
import pytest
from numpy.fft import fft, fftn, fftshift, ifft, irfft, rfft, rfftn
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal
from scipy.fft import dctn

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
    ("rfft", F32, (1, F32), (0, 1), lambda x, y: rfftn(x)),
    ("cumsum", F32, (1, F32), (0,), lambda x, y: np.add.accumulate(x)),
    ("wave", F32, (1, F32), (), lambda x, y: np.sin(30 * x) / np.exp(x**2) + np.log10(1 + x)),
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


def log_mel(x, y):
    spectra = [rfft(x[:, start : start + 400] * y[:400]) for start in (0, 160, 320)]
    return np.log10(np.einsum("fck,km->cfm", np.abs(spectra) ** 2, y[400:].reshape(201, 2)))


def median_filter(x, y):
    return np.median(sliding_window_view(x, (3, 3)), (2, 3))


def primitives_with_answers():
    """Give each primitive with an x, a y and the answer. `line` has many ties."""
    random = np.random.default_rng(0).random
    line, rows, y = random(9000, F32).round(4), random((6, 7), F32), random(9000, F32)
    signals, weights = random((2, 3, 8), F32).view(C64), random((2, 5, 6), F32).view(C64)
    bins, edges = (line * 7.9).astype("int64"), np.sort(line[:50])
    clips, window_and_filters = random((2, 800), F32), y[: 400 + 201 * 2]
    return [
        ("sort", line, y, np.array(sorted(line))),
        ("argsort", line, y, np.array(sorted(range(9000), key=line.item))),
        ("sort_rows", rows, y, np.sort(rows, 1)),
        ("median_rows", rows, y, np.sort(rows, 1)[:, 3]),
        ("median_filter", rows, y, median_filter(rows, y)),
        ("top_k_rows", rows, y, np.sort(rows, 1)[:, :-4:-1]),
        ("top_k", line, y, np.sort(line)[:-101:-1]),
        ("select", line, y, np.extract(line > 0.5, line)),
        ("nonzero", line, y, np.arange(9000)[line > 0.999]),
        ("histogram", y, y, np.bincount((y * 8).astype("int64"))),
        ("bincount", bins, y, np.array([y[bins == k].sum() for k in range(9)])),
        ("searchsorted", line, edges, (edges < line[:, None]).sum(1)),
        ("matmul", rows, rows.T.copy(), np.einsum("ik,jk->ij", rows, rows)),
        ("matvec", rows, y[:7], (rows * y[:7]).sum(1)),
        ("beamform", signals, weights, abs(np.einsum("cba,cat->cbt", weights, signals)) ** 2),
        ("log_mel", clips, window_and_filters, log_mel(clips, window_and_filters)),
    ]


def filters_with_answers():
    """Give each filter with an x, a y and the answer. The lines end in each phase of upfirdn."""
    random = np.random.default_rng(0).random
    line, rows, cube = random(300, F32), random((9, 12), F32), random((4, 5, 6), F32)
    taps, square = random(61, F32), random((7, 7), F32)
    low_pass = signal.butter(8, 0.2, output="sos").round(4)
    low_pass[:, :3] = np.outer([0.0606, 0.0641, 0.072, 0.0857], [1, 2, 1])
    return [
        ("fir_15", line, taps[:15], np.convolve(line, taps[:15], "same")),
        ("blur", rows, square, signal.convolve2d(rows, square, "same")),
        ("box", cube, taps, sliding_window_view(cube, (3, 3, 3)).sum((3, 4, 5))),
        ("laplacian_periodic", cube, taps, ndimage.laplace(cube, mode="wrap")),
        *[("upfirdn", line[n:], taps, signal.upfirdn(taps, line[n:], 2, 3)) for n in range(3)],
        ("sosfilt", rows, taps, signal.sosfilt(low_pass, rows).astype(F32)),
        ("sosfilt_long", line, taps, signal.sosfilt(low_pass, line).astype(F32)),
        ("dct", rows, taps, dctn(rows, axes=1)),
        ("dct_2d", cube, taps, dctn(cube, axes=(1, 2))),
        ("hilbert", rows, taps, signal.hilbert(rows)),
    ]


SKIPPED_FILTERS = {
    "NumPy": {"upfirdn", "sosfilt", "sosfilt_long", "dct", "dct_2d"},
    "SciPy": set(),
    "Torch": {"sosfilt", "sosfilt_long"},
    "Jax": {"sosfilt", "sosfilt_long"},
}


@pytest.fixture(params=INSTALLED)
def library(source_dir, request, monkeypatch):
    monkeypatch.syspath_prepend(source_dir / "bench" / "peers")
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


@pytest.mark.parametrize("cases", [primitives_with_answers, filters_with_answers])
def test_a_peer_runs_the_right_primitives(library, cases):
    for name, x, y, want in cases():
        if name in SKIPPED_FILTERS[type(library).__name__]:
            assert library.primitive_method(name) is None
            continue
        z = library.empty(want.shape, want.dtype.name)
        call = library.primitive(name, library.xp.asarray(x.copy()), library.xp.asarray(y), z)
        call()
        got = np.asarray(call())
        assert (got.shape, got.dtype) == (want.shape, want.dtype), name
        assert np.abs(got - want).max() <= 1e-5 * np.abs(want).max(), name


@pytest.mark.parametrize(("name", "mean", "variance"), [("uniform", 0.5, 1 / 12), ("normal", 0, 1)])
def test_a_peer_draws_from_the_right_distribution(library, name, mean, variance):
    got = np.asarray(library.primitive(name, None, None, library.empty((100_000,), F32))())
    assert (got.shape, got.dtype) == ((100_000,), F32)
    assert (got.mean(), got.var()) == pytest.approx((mean, variance), abs=0.05)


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
