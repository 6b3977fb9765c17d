"""Compares the signal functions with SciPy.

Kernels are slow to build, so the options are swept on the host reference, which interprets the same
recipes, and the device runs one case of each plan. GPUARRAY_TEST_SWEEP=device runs all there.
"""

import os

import numpy as np
import pytest


@pytest.fixture
def noise():
    random = np.random.default_rng(0)

    def make(shape, dtype="f4"):
        values = random.standard_normal(shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * random.standard_normal(shape)
        return np.asarray(values * (30 if np.dtype(dtype).kind == "i" else 1), dtype)

    return make


@pytest.fixture
def fetch(ga):
    """Reads an array, or a recipe's reference."""
    on_host = os.environ.get("GPUARRAY_TEST_SWEEP") != "device"
    return lambda handle: ga.download(handle, by_reference=on_host)


@pytest.fixture
def check(fetch):
    """Compares relative to the largest value."""

    def compare(handle, expected, dtype):
        actual = fetch(handle)
        assert (actual.shape, actual.dtype) == (expected.shape, np.dtype(dtype))
        tolerance = 32 * np.finfo(dtype).eps * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)

    return compare
