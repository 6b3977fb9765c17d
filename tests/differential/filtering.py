"""What the tests of filters share."""

from ctypes import c_int64

import numpy as np
import oracle
from library import NEW, NULL, FilterOptions, operand, options

LAUNCHES, BUILDS, ALLOCATIONS, WAITS = 0, 1, 5, 8


def noise(data, shape, dtype):
    values = data.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * data.standard_normal(shape)
    return np.asarray(values * (99 if np.dtype(dtype).kind == "i" else 1), dtype)


def along(axis, up=0, down=0):
    return options(FilterOptions, (axis,), up, down)


def checked(library, recipe):
    """Runs a recipe, and has the host reference check the result too."""
    got = library.copy(NEW, operand(recipe))
    library.require(library.c.ga_check(got, recipe, NULL) == 0)
    return library.download(got)


def assert_within_terms(got, exact, sizes, dtype):
    """The bound of a direct sum, from the sums of its terms' magnitudes."""
    assert (got.shape, got.dtype) == (exact.shape, np.dtype(dtype))
    share = 1e-6 * np.finfo(dtype).eps / np.finfo("f4").eps * (1 if got.itemsize < 8 else 2)
    assert np.all(abs(oracle.widened(got) - exact) <= share * sizes)


def counts(library):
    return np.array(
        [library.c.ga_counter(library.queue, k) for k in (LAUNCHES, BUILDS, ALLOCATIONS, WAITS)]
    )


def run_in_blocks(library, stream, x, axis, cuts):
    """Gives the joined results, and frees the filter."""
    library.c.ga_filter_length.restype = c_int64
    results = []
    try:
        for block in np.split(x, cuts, axis):
            length = library.c.ga_filter_length(stream, c_int64(block.shape[axis]))
            with library.scope():
                results.append(
                    library.download(library.filter_run(NEW, stream, library.upload(block)))
                )
            assert results[-1].shape[axis] == length
    finally:
        library.c.ga_filter_free(stream)
    return np.concatenate(results, axis)


def random_cuts(data, length):
    """Some of the blocks are empty, and some have one sample."""
    cuts = data.integers(0, length + 1, 5)
    return np.sort(np.r_[0, cuts, cuts[0], min(cuts[1] + 1, length)])
