"""Ranges at the ends of what floats can hold."""

from ctypes import c_bool, c_double, c_int64

import numpy as np
import pytest
from library import LAZY, NEW, operand

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

F32, F64 = np.dtype("f4"), np.dtype("f8")
TINY = {dtype: float(np.finfo(dtype).smallest_subnormal) for dtype in (F32, F64)}


def linspace(ga, out, dtype, start, stop, count, endpoint):
    ends = c_double(start), c_double(stop)
    made = ga.linspace(out, ga.queue, dtype, *ends, c_int64(count), c_bool(endpoint))
    return ga.download(made, by_reference=out == LAZY)


@pytest.mark.parametrize("dtype", [F32, F64], ids=str)
def test_linspace_with_extreme_ends(ga, dtype):
    ga.need_fp64()
    infinite = [(1, np.inf), (-np.inf, 1), (np.inf, np.inf), (np.nan, 2), (2, np.nan)]
    large = [(-3e38, 2e38), (0, 1e39), (1e300, 1)]
    small = [(0, 5 * TINY[dtype]), (0, 13 * TINY[dtype]), (1000 * TINY[dtype], 0), (4, 4)]
    for start, stop in infinite + large + small:
        for count in (0, 1, 2, 4, 10):
            for endpoint in (True, False):
                expected = np.linspace(start, stop, count, endpoint, dtype=dtype)
                actual = linspace(ga, LAZY, dtype, start, stop, count, endpoint)
                atol = 1e32 if start == -3e38 else 0
                np.testing.assert_allclose(actual, expected, 1e-6, atol, strict=True)


def test_linspace_on_the_device(ga):
    np.testing.assert_array_equal(
        linspace(ga, NEW, F64, 1, np.inf, 4, True), [np.nan, *[np.inf] * 3]
    )
    denormals = linspace(ga, NEW, F64, 0, 5 * TINY[F64], 10, False)
    assert denormals.view("i8").tolist() == [0, 1, 1, 1, 2, 2, 3, 3, 4, 5]


@pytest.mark.parametrize(
    ("start", "stop", "step", "dtype"),
    [
        (0, 1, np.inf, "f8"),
        (0, 1, np.inf, "i4"),
        (0, -1, np.inf, "f8"),
        (0, 0, np.inf, "f8"),
        (0, -1e-320, -1e300, "f8"),
        (0, 5 * 5e-324, 5e-324, "f8"),
        (-3e38, 3.1e38, 6e38, "f4"),
        (0, 2e39, 5e38, "f4"),
        (0, 2e5, 7e4, "f2"),
    ],
)
def test_arange_with_an_extreme_step(ga, start, stop, step, dtype):
    made = ga.arange(LAZY, ga.queue, np.dtype(dtype), *map(operand, (start, stop, step)))
    expected = np.arange(start, stop, step, dtype)
    np.testing.assert_array_equal(ga.download(made, by_reference=True), expected, strict=True)
