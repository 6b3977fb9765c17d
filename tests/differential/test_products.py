"""Matrix products: NumPy's shapes, the accuracy of long sums, and what fuses."""

import re

import numpy as np
import oracle
import pytest
from library import DTYPES, LAZY, NEW, NULL, operand
from numpy import inf, nan

SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((3,), (3,)),
        ((3,), (2, 3, 4)),
        ((2, 4, 3), (3,)),
        ((2, 1, 4, 3), (5, 3, 1)),
        ((0, 3), (3, 2)),
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_the_reference_has_numpys_shapes_and_dtypes(host, seed, left, right, dtype):
    data = np.random.default_rng(seed)
    a, b = (
        data.integers(-20, 20, left).astype(dtype),
        data.integers(0, 3, right).astype(DTYPES[seed % 3]),
    )
    with host.scope():
        got = host.download(host.matmul(LAZY, host.upload(a), host.upload(b)), by_reference=True)
    oracle.assert_same(got, np.asarray(a @ b))


def test_known_products(library):
    empty = library.run("matmul", np.ones((2, 0), "f4"), np.ones((0, 3), "f4"))
    assert empty.tolist() == [[0] * 3] * 2
    got = library.run(
        "matmul", np.array([[1, 2], [3, 4]], "i4"), np.arange(8, dtype="i4").reshape(2, 2, 2)
    )
    assert got.tolist() == [[[4, 7], [8, 15]], [[16, 19], [36, 43]]]
    z = np.array([1 + 2j, 3 + 4j], "c8")
    assert library.run("vecdot", z, z, -1) == 30


@pytest.mark.parametrize(
    ("dtype", "rows", "depth", "columns"),
    [
        ("f4", 133, 4099, 270),
        pytest.param("f4", 9, 200_000, 9, marks=SLOW),
        pytest.param("c8", 70, 1000, 70, marks=SLOW),
    ],
)
def test_long_sums_of_equal_terms_stay_accurate(library, seed, dtype, rows, depth, columns):
    """Equal terms round alike, so plain sums of them drift furthest."""
    data = np.random.default_rng(seed)
    a = np.repeat(data.uniform(1, 2, (rows, 1)), depth, 1).astype(dtype)
    b = np.repeat(data.uniform(1, 2, (1, columns)), depth, 0).astype(dtype)
    b *= 1 + 0.3j if dtype[0] == "c" else 1
    exact = oracle.widened(a) @ oracle.widened(b)
    assert np.max(abs(library.run("matmul", a, b) - exact) / abs(exact)) < 1e-6


@pytest.mark.parametrize("dtype", ["f4", pytest.param("c8", marks=SLOW)])
def test_small_terms_after_a_large_one_stay_within_the_bound(library, dtype):
    """Each small term is half a unit of the sum, so a plain addition loses all of it."""
    a, b = np.full((133, 4099), 2.0**-24, dtype), np.ones((4099, 270), dtype)
    if dtype == "c8":
        a, b = a * (1 - 1j), b * (1 + 1j)
    a[:, 0] = 1

    error = library.run("matmul", a, b) - oracle.widened(a) @ oracle.widened(b)
    assert np.max(abs(error) / (abs(a) @ abs(b))) < 1e-6


def test_special_values_stay_in_their_rows_and_columns(library):
    a, b = np.ones((133, 4099), "f4"), np.ones((4099, 270), "f4")
    a[0, 0], a[-1, -1], b[-1, -1], b[5, 7] = inf, -inf, nan, 0
    expected = np.einsum("ik,kj", a.astype("f8"), b.astype("f8")).astype("f4")
    oracle.assert_same(library.run("matmul", a, b), expected)


def test_an_infinity_costs_its_neighbours_no_accuracy(library):
    a, b = np.full((133, 4099), 2.0**-24, "f4"), np.ones((4099, 270), "f4")
    a[:, 0], a[3, 0] = 1, inf
    expected = np.einsum("ik,kj", a.astype("f8"), b.astype("f8"))
    np.testing.assert_allclose(library.run("matmul", a, b), expected, rtol=1e-6)


def test_work_before_and_after_runs_in_the_products_kernel(library, seed):
    w, x = (
        np.random.default_rng(seed)
        .integers(-5, 5, (2, 3, 32, 32, 2))
        .astype("f4")
        .view("c8")[..., 0]
    )
    with library.scope():
        weights = library.conj(LAZY, library.permute(library.upload(w), (0, 2, 1)))
        power = library.abs2(LAZY, library.matmul(LAZY, weights, library.upload(x)))
        assert library.explain(NEW, power).startswith("3 matrix products of 32 x 32 by 32 x 32: in")
        beams = w.conj().mT @ x
        oracle.assert_same(library.download(power), beams.real**2 + beams.imag**2)


def test_a_product_keeps_its_kernel_beside_other_cores(library):
    with library.scope():
        a, b, c = (library.empty(library.queue, np.dtype("f4"), (200, 200)) for _ in range(3))
        ab, bc = library.matmul(LAZY, a, b), library.matmul(LAZY, b, c)
        for products, recipe in [
            (2, library.matmul(LAZY, library.tanh(LAZY, ab), c)),
            (2, library.add(LAZY, operand(ab), operand(bc))),
            (1, library.max(LAZY, ab, (1,))),
            (1, library.fft(LAZY, ab, NULL)),
            (1, library.matmul(LAZY, library.fft(LAZY, a, NULL), b)),
        ]:
            assert library.explain(NEW, recipe).count("1 matrix product of") == products


def test_no_plan_stores_the_terms(library):
    """Not where a factor is a transform, nor where it is too long for one kernel."""
    with library.scope():
        x = library.empty(library.queue, np.dtype("f4"), (300, 400))
        factors = [library.abs2(LAZY, library.rfft(LAZY, x, NULL)), x]
        for _ in range(400):
            factors[1] = library.sin(LAZY, factors[1])
        for factor in factors:
            gram = library.matmul(LAZY, factor, library.permute(factor, (1, 0)))
            plan = library.explain(NEW, gram)
            assert "matrix product" in plan
            assert max(map(int, re.findall(r"\((\d+) bytes", plan))) <= 4 * 300 * 400
