"""Histograms, bincount and add_at: their edges, their sums of floats, and their faults."""

import math

import numpy as np
import oracle
import pytest
from library import LAZY, NEW, NULL, Failure, HistogramOptions, operand, options
from numpy import inf, nan

SLOW = pytest.mark.slow


def binning(bins=0, low=0.0, high=0.0, edges=NULL, weights=NULL):
    return options(HistogramOptions, bins, low, high, edges, weights)


def weighted_sums(library, indices, weights, bins):
    """In the weights' own precision."""
    with library.scope():
        out = library.empty(library.queue, weights.dtype, (bins,))
        library.bincount(out, library.upload(indices), binning(weights=library.upload(weights)))
        return library.download(out)


def test_an_element_on_an_edge_goes_where_numpy_puts_it(library):
    library.need_fp64()
    x = np.array([0.3, 0.6, 0.7, 1, nan])
    assert library.run("histogram", x, binning(10, 0, 1)).tolist() == [0, 0, 1, 0, 0, 1, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("bins", "low", "high"),
    [(256, 0, 1), (49, -0.7, 11.3), (5000, 1, 3), (7, 1e6, 1e6 + 1), (3, 2, 2)],
)
def test_so_do_the_neighbours_of_every_edge(library, bins, low, high):
    edges = np.histogram_bin_edges(np.ones(1, "f4"), bins, (low, high))
    near = [np.nextafter(edges, np.float32(way)) for way in (-inf, inf)]
    x = np.concatenate([edges, *near, np.array([nan, inf, -inf, 3e38], "f4")])
    x[abs(x) < 1e-37] = 0  # Mesa flushes those
    chosen = binning(bins, low, high)
    oracle.assert_same(library.run("histogram_bin_edges", x, chosen), edges)
    oracle.assert_same(library.run("histogram", x, chosen), np.histogram(x, edges)[0])


def test_the_default_range_is_the_datas(library, seed):
    for x in (np.random.default_rng(seed).normal(size=3000), np.full(3000, 2), np.zeros(0)):
        x = x.astype("f4")
        edges = library.run("histogram_bin_edges", x, NULL)
        oracle.assert_same(edges, np.histogram_bin_edges(x), 1e-6)
        oracle.assert_same(library.run("histogram", x, NULL), np.histogram(x, edges)[0])


def test_given_edges_may_repeat_and_be_infinite(library):
    x, edges = np.array([-9, 0, 0, 1, 2, inf, nan], "f4"), np.array([-inf, 0, 0, 2, inf], "f4")
    with library.scope():
        got = library.histogram(NEW, library.upload(x), binning(edges=library.upload(edges)))
        assert library.download(got).tolist() == [1, 0, 3, 2]
        library.histogram(NEW, library.upload(x), binning(edges=library.upload(edges[::-1])))
        with pytest.raises(Failure, match="edges must not fall"):
            library.finish()


@pytest.mark.parametrize("bad", [nan, inf, -inf, 1.0000001])
def test_extremes_that_give_no_edges_fail_the_next_wait(library, bad):
    x = np.ones(3000, "f4")
    x[5] = bad
    with pytest.raises(Failure, match="extremes of a histogram's data are not finite"):
        library.run("histogram", x, NULL)


def test_bincount_has_a_bin_for_each_index(library):
    assert library.run("bincount", np.zeros(0, "i4"), binning(3)).tolist() == [0, 0, 0]
    assert library.run("bincount", np.zeros(0, "i4"), NULL).shape == (0,)
    assert library.run("bincount", np.array([4, 1, 1], "i4"), NULL).tolist() == [0, 2, 0, 0, 1]
    for indices, bins, bad in [([0, -1, 1], 3, -1), ([0, 3, 1], 3, 3), ([-2, -2, -2], 0, -2)]:
        with pytest.raises(Failure, match=f"no bin for the index {bad}$"):
            library.run("bincount", np.array(indices, "i4"), binning(bins))


# The bins fit local memory several times, once, and not at all.
@pytest.mark.parametrize(
    ("dtype", "bins"),
    [("f4", 50), ("f4", 70_000)]
    + [pytest.param(*case, marks=SLOW) for case in [("f4", 2000), ("f8", 50), ("c16", 70_000)]],
)
def test_each_sum_is_rounded_once_whatever_the_order(library, seed, dtype, bins):
    """The bins differ in size by far more than a float's digits, and one gets half of the terms."""
    data, count = np.random.default_rng(seed), 60_000
    indices = (data.integers(0, 50, count) * (data.random(count) < 0.5) * (bins // 50)).astype("i4")
    real, imaginary = data.normal(size=(2, count)) * 2.0 ** (indices % 200 - 100)
    weights = (real + 1j * imaginary if dtype[0] == "c" else real).astype(dtype)
    got = weighted_sums(library, indices, weights, bins)
    expected = np.zeros(bins, dtype)
    for index in np.unique(indices):
        own = weights[indices == index]
        expected[index] = math.fsum(own.real) + (1j * math.fsum(own.imag) if dtype[0] == "c" else 0)
    oracle.assert_same(got, expected)
    order = data.permutation(count)
    assert weighted_sums(library, indices[order], weights[order], bins).tobytes() == got.tobytes()


def test_special_terms_spoil_only_their_own_bins(library):
    bins = [[inf, 1, inf], [-inf, 5], [inf, -inf], [nan, 1], [3e38, 3e38], [3e38, 3e38, -3e38], [2]]
    indices = np.repeat(np.arange(len(bins), dtype="i4"), [len(terms) for terms in bins])
    got = weighted_sums(library, indices, np.concatenate(bins).astype("f4"), 50)
    oracle.assert_same(got[:8], np.array([inf, -inf, nan, nan, inf, 3e38, 2, 0], "f4"))


def test_the_reference_does_not_drift_over_a_long_sum_of_doubles(host):
    with host.scope():
        weights = binning(1, weights=host.upload(np.full(100_000, 0.1)))
        total = host.bincount(LAZY, host.upload(np.zeros(100_000, "i4")), weights)
        assert host.download(total, by_reference=True) == 10_000


@pytest.mark.parametrize("weight", [5, inf, nan])
def test_the_checker_allows_either_bin_for_an_inexact_element_on_an_edge(host, weight):
    def passes(sums):
        return host.c.ga_check(host.upload(np.array(sums, "f4")), recipe, NULL) == 0

    with host.scope():
        x = host.exp(LAZY, host.upload(np.log(np.array([0.5, 2, 3.5], "f4"))))
        weights = host.upload(np.array([1, weight, 1], "f4"))
        recipe = host.histogram(LAZY, x, binning(4, 0, 4, weights=weights))
        assert passes([1, weight, 0, 1])
        assert passes([1, 0, weight, 1])
        assert not passes([1, weight, 0, 2])
        host.c.ga_clear_error()


@pytest.mark.parametrize("size", [40, 100_000], ids=["dense", "sparse"])
def test_add_at_leaves_other_elements_and_reports_a_bad_index(library, size):
    expected = np.full(size, -0.0, "f4")
    with library.scope():
        dst = library.upload(expected)
        indices = library.upload(np.array([3, -1, size, 3, 3], "i4"))
        library.add_at(dst, indices, operand(library.upload(np.array([1, 2, 4, 8, 16], "f4"))))
        with pytest.raises(Failure, match=f"index {size}, which is out of bounds"):
            library.finish()
        expected[[3, -1]] = 25, 2
        assert library.download(dst).tobytes() == expected.tobytes()


def test_a_lazy_histogram_reads_its_data_when_it_runs(library):
    with library.scope():
        x = library.upload(np.zeros(3000, "f4"))
        edges = library.histogram_bin_edges(LAZY, x, NULL)
        library.copy(x, operand(library.upload(np.arange(3000, dtype="f4") % 11)))
        oracle.assert_same(library.download(edges), np.arange(11, dtype="f4"), 1e-6)
