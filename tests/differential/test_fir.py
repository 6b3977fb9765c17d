"""Direct convolutions, changes of rate, and sums over windows, against SciPy."""

from ctypes import c_double, c_int64

import numpy as np
import oracle
import pytest
from filtering import BUILDS, along, assert_within_terms, checked, counts, noise
from library import LAZY, NEW, NULL, ConvolveOptions, Ints, ReduceOptions, operand, options
from numpy import inf, nan
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal

SLOW = pytest.mark.slow
MODES = ("full", "same", "valid")
DIRECT = 1


def directly(mode="full", axes=None):
    return options(ConvolveOptions, MODES.index(mode), axes or Ints(), DIRECT)


def convolved(a, b, mode, axes):
    """SciPy's direct method has no batches, so each tap adds its shifted copy of the signal."""
    axes = range(a.ndim) if axes is None else axes
    shape = [
        n + m - 1 if k in axes else max(n, m)
        for k, (n, m) in enumerate(zip(a.shape, b.shape, strict=True))
    ]
    full = np.zeros(shape, np.result_type(a, b))
    for tap in np.ndindex(*(b.shape[k] for k in axes)):
        places, taps = [slice(None)] * a.ndim, [slice(None)] * a.ndim
        for axis, k in zip(axes, tap, strict=True):
            places[axis], taps[axis] = slice(k, k + a.shape[axis]), slice(k, k + 1)
        full[tuple(places)] += a * b[tuple(taps)]
    for axis in axes:
        n, m = a.shape[axis], b.shape[axis]
        first, count = {
            "full": (0, n + m - 1),
            "same": ((m - 1) // 2, n),
            "valid": (min(n, m) - 1, abs(n - m) + 1),
        }[mode]
        full = full.take(range(first, first + count), axis)
    return full


def long_floats(x):
    return x.astype("G" if x.dtype.kind == "c" else "g")


def check_convolution(library, a, b, mode, axes):
    with library.scope():
        got = checked(
            library,
            library.convolve(LAZY, library.upload(a), library.upload(b), directly(mode, axes)),
        )
    dtype, a, b = np.result_type(a, b), long_floats(a), long_floats(b)
    assert_within_terms(
        got, convolved(a, b, mode, axes), convolved(abs(a), abs(b), mode, axes), dtype
    )


def check_upfirdn(library, x, taps, axis, up, down):
    with library.scope():
        got = checked(
            library,
            library.upfirdn(LAZY, library.upload(x), library.upload(taps), along(axis, up, down)),
        )
    dtype, x, taps = (
        np.result_type(x, taps),
        x.astype(np.result_type(x, "f8")),
        taps.astype(np.result_type(taps, "f8")),
    )
    exact, sizes = (signal.upfirdn(f(taps), f(x), up, down, axis) for f in (np.asarray, abs))
    assert_within_terms(got, exact, sizes, dtype)


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "axes", "dtypes"),
    [
        ((5003,), (15,), None, "f4 f4"),
        ((45, 150), (7, 7), None, "f4 f4"),
        pytest.param((3, 1100), (3, 300), (1,), "c8 c8", marks=SLOW),
        pytest.param((2, 30, 31, 3), (1, 3, 4, 1), (1, 2), "f8 c16", marks=SLOW),
        pytest.param((9, 20, 21), (3, 5, 2), None, "c8 f4", marks=SLOW),
    ],
    ids=str,
)
def test_direct_convolutions_keep_their_bound(library, seed, a_shape, b_shape, axes, dtypes):
    data = np.random.default_rng(seed)
    a, b = (noise(data, *pair) for pair in zip((a_shape, b_shape), dtypes.split(), strict=True))
    for mode in MODES:
        check_convolution(library, a, b, mode, axes)


@SLOW
def test_random_convolutions(library, seed, numbers):
    for number in numbers(2):
        data = np.random.default_rng([seed, number])
        rank = data.integers(1, 5)
        axes = tuple(sorted(data.permutation(rank)[: data.integers(1, 4)]))
        most = round(3000 ** (1 / rank))
        a_shape = data.integers(1, 2 * most, rank)
        b_shape = [
            data.integers(1, min(n, round(900 ** (1 / len(axes)))) + 1)
            if k in axes
            else data.choice([1, n])
            for k, n in enumerate(a_shape)
        ]
        a, b = (noise(data, shape, data.choice(["f4", "f4", "c8"])) for shape in (a_shape, b_shape))
        print(number, a.shape, b.shape, axes)
        check_convolution(library, a, b, data.choice(MODES), axes)


def test_a_nan_reaches_only_its_own_results(library):
    x = np.ones(10_000, "f4")
    x[5000], x[7000] = nan, inf
    for taps in (np.ones(15, "f4"), np.r_[inf, np.ones(14)].astype("f4")):
        oracle.assert_same(library.run("convolve", x, taps, NULL), np.convolve(x, taps))


@SLOW
def test_short_filters_are_direct_by_default(library):
    x = np.ones(10_000, "f4")
    x[5000] = nan
    assert np.isnan(library.run("convolve", x, np.ones(3, "f4"), NULL)).sum() == 3
    got = library.run("convolve", np.array([1, 2, 1e18]), np.ones(2), NULL)
    assert got.tolist() == [1, 3, 1e18, 1e18]


@SLOW
@pytest.mark.parametrize("count", [64, 1500, 30_000])
def test_small_terms_after_a_large_one_stay_within_the_bound(library, count):
    """Each small term is half a unit of the sum, so a plain addition loses all of it."""
    x = np.ones(count + 99, "f4")
    for large in (0, -1):
        taps = np.full(count, 2.0**-24, "f4")
        taps[large] = 1
        got = library.run("convolve", x, taps, directly("valid"))
        np.testing.assert_allclose(got, taps.sum(dtype="f8"), 1e-6)


def test_a_new_length_builds_no_kernel(library):
    taps = np.ones(15, "f4")
    library.run("convolve", np.ones(999, "f4"), taps, NULL)
    before = counts(library)[BUILDS]
    for length in (2, 14, 1000, 1001, 4096, 100_003):
        x = np.arange(length, dtype="f4") % 99
        oracle.assert_same(library.run("convolve", x, taps, NULL), np.convolve(x, taps))
    assert counts(library)[BUILDS] == before


@pytest.mark.parametrize(
    ("shape", "axis", "taps", "up", "down", "dtype"),
    [
        ((3, 4001), 1, 61, 2, 3, "f4"),
        pytest.param((7001,), 0, 201, 1, 10, "c8", marks=SLOW),
        pytest.param((700, 20), 0, 3201, 160, 147, "f4", marks=SLOW),
        pytest.param((500, 2), 0, 3, 6, 4, "f8", marks=SLOW),
    ],
    ids=str,
)
def test_upfirdn_is_scipys(library, seed, shape, axis, taps, up, down, dtype):
    data = np.random.default_rng(seed)
    check_upfirdn(library, noise(data, shape, dtype), noise(data, taps, "f4"), axis, up, down)


def random_resampling(data):
    shape = [data.integers(1, 4) for _ in range(data.integers(1, 4))]
    axis = data.integers(len(shape))
    shape[axis] = round(3000 ** data.random())
    up, down = (round(data.choice([8, 300]) ** data.random()) for _ in range(2))
    shape[axis] = min(shape[axis], 9000 * down // up + 1)
    return noise(data, shape, data.choice(["f4", "f4", "c8"])), axis, up, down


@SLOW
def test_random_changes_of_rate(library, seed, numbers):
    for number in numbers(2):
        data = np.random.default_rng([seed, number])
        x, axis, up, down = random_resampling(data)
        taps = noise(data, round(1000 ** data.random()), data.choice(["f4", "f4", "c8"]))
        print(number, x.shape, axis, len(taps), up, down)
        check_upfirdn(library, x, taps, axis, up, down)


def test_the_reference_resamples_as_scipy_does(host, seed, numbers):
    for number in numbers(30):
        x, axis, up, down = random_resampling(np.random.default_rng([seed, number]))
        with host.scope():
            got = host.download(
                host.resample_poly(LAZY, host.upload(x), along(axis, up, down)), by_reference=True
            )
        expected = signal.resample_poly(oracle.widened(x), up, down, axis)
        assert (got.shape, got.dtype) == (expected.shape, x.dtype)
        np.testing.assert_allclose(got, expected, rtol=0, atol=4e-6)


@SLOW
def test_integers_are_resampled_as_floats(library):
    got = library.run("resample_poly", np.array([0, 10, 20, 10], "i2"), along(0, 2))
    assert got.dtype == "f4"
    np.testing.assert_allclose(got[:5], [0, 3.402565, 10.005175, 16.983417, 20.010349], atol=1e-5)


@pytest.mark.parametrize(
    ("count", "low", "high"), [(1, 0, 0.5), (30, 0, 0.2), (31, 0.6, 1), (64, 0.1, 0.4)]
)
def test_firwin_is_scipys(host, count, low, high):
    edges = [edge for edge in (low, high) if 0 < edge < 1]
    expected = signal.firwin(count, edges, window="hamming", pass_zero=low == 0)
    with host.scope():
        taps = host.firwin(LAZY, host.upload(np.hamming(count)), c_double(low), c_double(high))
        np.testing.assert_allclose(host.download(taps, by_reference=True), expected, atol=1e-15)


# ---- Fusion ----


def windows(library, x, axis, length, hop=1):
    return library.windows(x, axis, c_int64(length), c_int64(hop))


def test_work_before_and_after_runs_in_the_filters_kernel(library, seed):
    x = np.random.default_rng(seed).integers(-9, 9, (3, 200)).astype("f4")
    taps = np.arange(5, dtype="f4")[None]
    with library.scope():
        on_device = library.upload(x)
        smooth = library.convolve(
            LAZY, library.square(LAZY, on_device), library.upload(taps), directly("same", (1,))
        )
        sharp = library.subtract(LAZY, operand(on_device), operand(smooth))
        assert library.explain(NEW, sharp).count("\n") == 1
        library.copy(on_device, operand(sharp))
        oracle.assert_same(library.download(on_device), x - convolved(x * x, taps, "same", (1,)))


@pytest.mark.parametrize(("hop", "flips"), [(1, False), pytest.param(3, True, marks=SLOW)])
def test_a_sum_over_windows_is_a_filter(library, seed, hop, flips):
    data = np.random.default_rng(seed)
    x, taps = (data.integers(-9, 9, n).astype("f4") for n in (3000, 15))
    with library.scope():
        view = windows(library, library.upload(x), 0, 15, hop)
        view = library.flip(view, (1,)) if flips else view
        total = library.sum(
            LAZY, library.multiply(LAZY, operand(library.upload(taps)), operand(view)), (1,)
        )
        assert library.explain(NEW, total).startswith("FIR filter of 15 taps")
        expected = sliding_window_view(x, 15)[::hop, :: -1 if flips else 1] @ taps
        oracle.assert_same(checked(library, total), expected)


@SLOW
def test_so_is_a_mean_over_patches(library, seed):
    x = np.random.default_rng(seed).integers(0, 256, (40, 50)).astype("u1").astype("f2")
    with library.scope():
        patches = windows(library, windows(library, library.upload(x), 0, 2), 1, 4)
        mean = library.mean(LAZY, patches, (2, 3))
        assert library.explain(NEW, mean).startswith("FIR filter of 8 taps")
        oracle.assert_same(checked(library, mean), sliding_window_view(x, (2, 4)).mean((2, 3)))


@SLOW
def test_real_windows_have_a_real_sum_in_a_complex_dtype(library):
    x = np.arange(100, dtype="f4")
    in_c64 = options(ReduceOptions, (1,), False, np.dtype("c8"))
    with library.scope():
        total = library.reduce(LAZY, 0, windows(library, library.upload(x), 0, 5), in_c64)
        oracle.assert_same(checked(library, total), sliding_window_view(x, 5).sum(1, "c8"))


@SLOW
def test_results_may_be_read_in_any_order(library, seed):
    x, taps = np.random.default_rng(seed).integers(-9, 9, (2, 15)).astype("f4")
    x = np.tile(x, 20)
    y = np.convolve(x, taps)
    with library.scope():
        filtered = library.convolve(LAZY, library.upload(x), library.upload(taps), NULL)
        for text, expected in [("7:90", y[7:90]), ("::-3", y[::-3]), ("44", y[44])]:
            oracle.assert_same(
                library.download(library.slice(filtered, text)), np.asarray(expected)
            )
        oracle.assert_same(library.download(library.diff(LAZY, filtered, 1, 0)), np.diff(y))
