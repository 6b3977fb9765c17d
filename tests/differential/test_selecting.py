"""Results whose size depends on the values."""

import numpy as np
import oracle
import pytest
from library import LAZY, NEW, NULL, Failure, operand
from numpy import nan


@pytest.mark.parametrize("size", [0, 1, 32, 33, 70_000])
@pytest.mark.parametrize("share", [0, 0.01, 1])
def test_a_new_result_has_the_exact_size(library, seed, size, share):
    x = (np.random.default_rng(seed).random(size) < share).astype("f4")
    oracle.assert_same(library.run("flatnonzero", x, NULL), np.flatnonzero(x))


def test_elements_are_taken_in_c_order_of_the_view(library):
    z = np.array([[0, 2j, 0], [nan, -0.0, 1]], "c8")
    with library.scope():
        found = library.argwhere(NEW, library.permute(library.upload(z), (1, 0)), NULL)
        assert library.download(found).tolist() == [[0, 1], [1, 0], [2, 1]]
        t = library.permute(library.upload(np.arange(6, dtype="i4").reshape(2, 3)), (1, 0))
        chosen = library.masked_select(NEW, t, library.greater(LAZY, operand(t), operand(1)), NULL)
        assert library.download(chosen).tolist() == [3, 4, 2, 5]


@pytest.mark.parametrize(
    "x", [np.ones((3, 0), "f4"), np.array(0, "f4"), np.array(2, "f4")], ids=repr
)
def test_empty_and_0d_arrays_give_numpys_shapes(library, x):
    oracle.assert_same(library.run("argwhere", x, NULL), np.argwhere(x))
    mask = np.ones(x.shape[:1], "?")
    oracle.assert_same(library.run("masked_select", x, mask, NULL), x[mask])


def test_too_little_room_is_counted_or_else_reported(library):
    x = np.arange(70_000, dtype="f4") % 3
    with library.scope():
        a, count = library.upload(x), library.upload(np.array(-1))
        whole = library.upload(np.full(12, -1))
        library.flatnonzero(library.slice(whole, ":10"), a, count)
        assert library.download(count) == np.count_nonzero(x)
        assert library.download(whole).tolist() == [*np.flatnonzero(x)[:10], -1, -1]
        library.flatnonzero(whole, a, NULL)
        with pytest.raises(Failure, match=f"no room for all {np.count_nonzero(x)} results"):
            library.finish()

        library.flatnonzero(whole, library.upload(x * (np.arange(x.size) < 18).astype("f4")), NULL)
        assert library.download(whole).tolist() == np.flatnonzero(x)[:12].tolist()


@pytest.mark.parametrize(
    "dtype", ["f4", *(pytest.param(d, marks=pytest.mark.slow) for d in ("?", "i2", "c8"))]
)
def test_unique_counts_all_nans_as_one(library, seed, dtype):
    x = np.random.default_rng(seed).integers(-20, 20, (10, 10)).astype(dtype)
    if x.dtype.kind in "fc":
        x[:3, 3] = nan, -nan, -0.0
    oracle.assert_same(library.run("unique", x, NULL), np.unique(x))
    assert library.run("unique", x[:0], NULL).shape == (0,)
