"""Sorts, selections of the best, quantiles and searches, on ties and special values."""

import re
from ctypes import c_int64

import numpy as np
import oracle
import pytest
from library import DTYPES, LAZY, NEW, NULL, Failure, SortOptions, operand, options
from numpy import inf, nan
from numpy.lib.stride_tricks import sliding_window_view

SLOW = pytest.mark.slow
REVERSE = options(SortOptions, (-1,), True)


def awkward(dtype, shape, seed):
    """Many ties, among values from the whole range."""
    data, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return oracle.pair(np.round(awkward(part, shape, seed)), awkward(part, shape, seed + 1))
    values = np.frombuffer(data.bytes(np.prod(shape) * dtype.itemsize), dtype).reshape(shape)
    if dtype.kind == "b":
        return values.view("u1") < 128
    if dtype.kind == "f":
        special = np.array([0, -0.0, nan, -nan, inf, -inf, 1, -1, np.finfo(dtype).max], dtype)
    else:
        special = np.array([0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    return np.where(data.random(shape) < 0.3, data.choice(special, shape), values)


def assert_same_signs(got, expected):
    oracle.assert_same(got, expected)
    if got.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got), np.signbit(expected))


def check_sorts(library, x, descending):
    chosen, order = REVERSE if descending else NULL, oracle.argsort(x, -1, descending)
    np.testing.assert_array_equal(library.run("argsort", x, chosen), order, strict=True)
    assert_same_signs(library.run("sort", x, chosen), np.take_along_axis(x, order, -1))


# A line for one work-item, for several, and for a radix sort with and without splits.
@pytest.mark.parametrize(
    "shape",
    [(70, 9), (5, 100), (70_001,)]
    + [pytest.param(shape, marks=SLOW) for shape in [(9, 32), (3, 33), (2, 4096), (20, 9000)]],
    ids=str,
)
def test_a_sort_is_stable_with_nan_last(library, seed, shape):
    check_sorts(library, awkward("f4", shape, seed), descending=shape[-1] in (100, 32, 9000))


@SLOW
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i8", "f2", "f8", "c8"])
def test_so_is_one_of_each_kind_of_dtype(library, seed, dtype):
    """A GPU's radix sort is slow to build, and its own code knows only the size of an item."""
    has_long_line = library.style == "cpu" or dtype in ("i1", "i8")
    for turn, shape in enumerate([(9, 40), (9001,)] if has_long_line else [(9, 40)]):
        check_sorts(library, awkward(dtype, shape, seed), (turn + len(dtype) + seed) % 2 == 1)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("descending", [False, True])
def test_the_reference_sorts_as_numpy(host, seed, dtype, descending):
    x = awkward(dtype, (3, 200), seed)
    with host.scope():
        recipe = host.argsort(LAZY, host.upload(x), REVERSE if descending else NULL)
        got = host.download(recipe, by_reference=True)
    np.testing.assert_array_equal(got, oracle.argsort(x, -1, descending))


def test_known_orders(library):
    x = np.array([0, -nan, -0.0, inf, -2, nan], "f4")
    assert library.run("argsort", x, NULL).tolist() == [4, 0, 2, 3, 1, 5]
    x = np.array([4, nan, 9, 1, 9], "f4")
    assert library.run("argtop_k", x, c_int64(3), NULL).tolist() == [2, 4, 0]
    assert library.run("argtop_k", x, c_int64(2), REVERSE).tolist() == [3, 0]
    assert library.run("top_k", x, c_int64(0), NULL).shape == (0,)
    assert np.isnan(library.run("median", np.array([8, nan, 1, 4, 6], "f4"), (0,)))


@pytest.mark.parametrize(
    ("shape", "k"), [((80, 4099), 8), pytest.param((600_011,), 100, marks=SLOW)], ids=str
)
def test_a_few_of_the_best_are_found_in_chunks(library, seed, shape, k):
    x = awkward("f4", shape, seed)
    x[..., :2000][np.isinf(x[..., :2000])] = nan
    x[:2] = np.where(np.arange(x[:2].size).reshape(x[:2].shape) % 1000 < 999, nan, -inf)
    order = oracle.argsort(x, -1, descending=True)[..., :k]
    with library.scope():
        recipe = library.argtop_k(LAZY, library.upload(x), c_int64(k), NULL)
        assert library.explain(NEW, recipe).startswith("min of")
        np.testing.assert_array_equal(library.download(recipe), order)
    assert_same_signs(library.run("top_k", x, c_int64(k), NULL), np.take_along_axis(x, order, -1))


def test_a_median_filter_is_one_launch_with_no_copy(library, seed):
    image = np.random.default_rng(seed).normal(size=(37, 50)).astype("f4")
    image[20, 20] = nan
    three, one = c_int64(3), c_int64(1)
    with library.scope():
        windows = library.windows(
            library.windows(library.upload(image), 0, three, one), 1, three, one
        )
        recipe = library.median(LAZY, windows, (2, 3))
        assert len(library.explain(NEW, recipe).splitlines()) == 1
        expected = np.median(sliding_window_view(image, (3, 3)), (2, 3))
        oracle.assert_same(library.download(recipe), expected)


@pytest.mark.parametrize("length", [60, pytest.param(5000, marks=SLOW)])
def test_quantiles_lie_between_neighbours(library, seed, length):
    x = np.random.default_rng(seed).normal(size=(4, length)).astype("f4")
    x[2, 7] = nan
    for q in (0.0, 0.3, 1.0):
        got = library.run("quantile", x, operand(q), (1,))
        oracle.assert_same(got, np.quantile(x, q, 1), 1e-6)
    shares = np.array([[0, 0.25], [0.9, 1]], "f4")
    with library.scope():
        got = library.quantile(NEW, library.upload(x), operand(library.upload(shares)), (1,))
        oracle.assert_same(
            library.download(got), np.quantile(x, shares, 1), 1e-3 * (length > 60) + 1e-6
        )


@pytest.mark.parametrize(
    ("values", "median"),
    [
        ([3e38, 2e38], 2.5e38),
        ([1, inf], inf),
        ([-inf, -inf], -inf),
        ([-inf, inf], nan),
        ([], nan),
    ],
    ids=str,
)
def test_a_median_does_not_overflow(library, values, median):
    np.testing.assert_allclose(library.run("median", np.array(values, "f4"), (0,)), median, 1e-6)


def test_searches_put_nan_last(library, seed):
    table, values = np.array([2, 5, inf, nan], "f4"), np.array([5, 9, inf, nan], "f4")
    assert library.run("searchsorted", table, values, 0).tolist() == [1, 2, 2, 3]
    table, values = np.sort(awkward("f4", (1000,), seed)), awkward("f4", (30, 7), seed + 1)
    table, values = (np.where(abs(x) < 1e-37, 0, x) for x in (table, values))  # Mesa flushes those
    got = library.run("searchsorted", table, values, 1)
    np.testing.assert_array_equal(got, np.searchsorted(table, values, "right"), strict=True)


def test_a_bad_quantile_in_an_array_fails_the_next_wait(library):
    with library.scope():
        shares = operand(library.upload(np.array([0.5, 1.5], "f4")))
        library.quantile(NEW, library.upload(np.ones(60, "f4")), shares, (0,))
        with pytest.raises(Failure, match="a quantile must be from 0 to 1"):
            library.finish()


@pytest.mark.parametrize("name", ["sort", "argsort"])
@pytest.mark.parametrize("dtype", ["u1", "f4", "f8"])
def test_a_long_sorts_scratch_is_one_copy(library, name, dtype):
    with library.scope():
        x = library.empty(library.queue, np.dtype(dtype), (1 << 22,))
        plan = library.explain(x if name == "sort" else NEW, getattr(library, name)(LAZY, x, NULL))
    result_bytes = (8 if name == "argsort" else np.dtype(dtype).itemsize) << 22
    assert result_bytes <= scratch_bytes(plan) <= 1.02 * result_bytes


def scratch_bytes(plan):
    return sum(map(int, dict(re.findall(r"(t\d+) \((\d+) bytes", plan)).values()))


@pytest.mark.parametrize(("length", "side"), [(255, 0), pytest.param(9000, 1, marks=SLOW)])
def test_a_search_for_many_values_reads_its_first_probes_from_a_table(library, seed, length, side):
    data = np.random.default_rng(seed)
    table = np.sort(np.r_[data.integers(0, length, length - 2), inf, nan].astype("f4"))
    values = np.r_[data.integers(-5, length + 5, 200 * length), inf, -inf, nan].astype("f4")
    with library.scope():
        found = library.searchsorted(LAZY, library.upload(table), library.upload(values), side)
        assert library.explain(NEW, found).count("map of") == 2
        expected = np.searchsorted(table, values, ["left", "right"][side])
        np.testing.assert_array_equal(library.download(found), expected, strict=True)
