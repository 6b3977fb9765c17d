"""Compares the library with NumPy 2. `-k gpu_style` and `-k "not gpu_style"` are its two halves.

GPUARRAY_TEST_SEED    chooses other cases; 0 by default
GPUARRAY_TEST_CASES   how many of each family to run, or which: "40" or "17:18"

And for the row programs:

GPUARRAY_TEST_LONGEST caps the random rows' length and the arrays' size: 40 suits the emulator
GPUARRAY_TEST_PLANS   "off" lets a plan cost anything, to look at values alone
"""

import os

import numpy as np
import pytest
from library import Library


@pytest.fixture(scope="session")
def seed():
    return int(os.environ.get("GPUARRAY_TEST_SEED", "0"))


@pytest.fixture(scope="session")
def numbers():
    """Gives the numbers of the cases to run, from how many there are by default."""
    chosen = os.environ.get("GPUARRAY_TEST_CASES")
    return lambda default: range(*map(int, chosen.split(":"))) if chosen else range(default)


def open_library(build_dir, style, launches=False):
    assert np.lib.NumpyVersion(np.__version__) >= "2.0.0", "NumPy 1 promotes differently"
    library = Library(build_dir, style)
    if launches and not library.runs_its_style():
        library.close()
        pytest.skip("the device cannot run the CPU style")
    yield library
    library.close()


@pytest.fixture(scope="session", params=["cpu", "gpu"], ids="{}_style".format)
def library(request, build_dir):
    yield from open_library(build_dir, request.param, launches=True)


@pytest.fixture(scope="session")
def host(build_dir):
    """For the tests that launch nothing."""
    yield from open_library(build_dir, "cpu")


@pytest.fixture(autouse=True)
def _allow_special_values():
    with np.errstate(all="ignore"):
        yield
