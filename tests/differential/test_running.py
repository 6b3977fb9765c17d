"""Products and running sums, where the kernels' grouping of the terms must not show."""

import numpy as np
import oracle
import pytest
from library import LAZY, NEW, AccumulateOptions, operand, options

SLOW = pytest.mark.slow

# Shapes, and the axis of their lines. The first two are split in both styles.
LINE, COLUMNS = ((200_077,), 0), ((5003, 40), 0)
OTHERS = [((38,), 0), ((301, 70), 1), ((5, 3001), 1), ((300, 33), 0), ((7, 5000), 0)]
CASES = [
    ("f4", *LINE),
    ("f4", *COLUMNS),
    *(pytest.param("f4", *lines, marks=SLOW) for lines in OTHERS),
    *(
        pytest.param(dtype, *lines, marks=SLOW)
        for dtype in ("f2", "f8", "c8", "c16")
        for lines in (LINE, COLUMNS)
    ),
]
each_case = pytest.mark.parametrize(("dtype", "shape", "axis"), CASES, ids=str)


@pytest.fixture
def data(seed):
    return np.random.default_rng(seed)


def run(library, name, terms, axes):
    with library.scope():
        return library.download(getattr(library, name)(NEW, library.upload(terms), axes))


def parts(array):
    return (array.real, array.imag) if array.dtype.kind == "c" else (array,)


def assert_moves_with(running, directions, axis):
    """No step goes against its term's direction, and where that is 0 there is no step."""
    steps, directions = np.diff(running, axis=axis), np.delete(directions, 0, axis)
    assert not np.any((directions >= 0) & (steps < 0))
    assert not np.any((directions <= 0) & (steps > 0))


def sparse(data, shape):
    """Many zeros, and many terms too small to move a sum by more than its rounding."""
    return data.random(shape) ** 8 * (data.random(shape) < 0.4)


@each_case
def test_a_running_sum_moves_only_with_its_terms(library, data, dtype, shape, axis):
    tenths = np.where(data.random(shape) < 0.5, 0.1, 0)
    for real in (tenths, -sparse(data, shape), sparse(data, shape) * data.normal(size=shape)):
        terms = (real * (1 - 0.3j) if dtype[0] == "c" else real).astype(dtype)
        sums = run(library, "cumulative_sum", terms, axis)
        for part, term in zip(parts(sums), parts(terms), strict=True):
            assert_moves_with(part, term, axis)
            exact = term.astype(np.longdouble)
            error = abs(part - exact.cumsum(axis))
            assert np.all(error <= 4 * np.finfo(dtype).eps * abs(exact).cumsum(axis))


@SLOW
def test_so_does_one_of_products_that_may_be_fused_into_it(library, data):
    a, b = sparse(data, LINE[0]).astype("f4"), data.random(LINE[0], "f4")
    with library.scope():
        terms = library.multiply(LAZY, operand(library.upload(a)), operand(library.upload(b)))
        assert_moves_with(library.download(library.cumulative_sum(NEW, terms, 0)), a, 0)


@pytest.mark.parametrize(("shape", "axis"), [LINE, COLUMNS], ids=str)
def test_a_running_product_moves_only_with_its_terms(library, data, shape, axis):
    for sign in (1, -1):
        terms = (1 + sign * sparse(data, shape) * 500 / shape[axis]).astype("f4")
        assert_moves_with(run(library, "cumulative_prod", terms, axis), terms - 1, axis)


@each_case
def test_only_a_products_result_can_leave_the_range(library, data, dtype, shape, axis):
    """Powers of two, whose products wander over the whole range, and then far outside and back."""
    limits = np.finfo(dtype)
    lowest, highest = limits.minexp - limits.nmant, limits.maxexp - 1
    wandering = np.diff(data.integers(lowest, highest, shape), axis=axis, prepend=0)
    half = data.integers(0, highest, shape)
    returning = np.sort(half - np.flip(half, axis), axis)
    mostly_ones = wandering * (data.random(shape) < 0.01) // 16
    for exponents in (wandering.clip(lowest, highest), returning, mostly_ones):
        units = data.choice([1, -1, 1j] if dtype[0] == "c" else [1, -1], shape)
        terms = (units * np.ldexp(1.0, exponents)).astype(dtype)
        running = run(library, "cumulative_prod", terms, axis)
        whole = run(library, "prod", terms, (axis,))
        for each, last, unit in zip(
            *map(parts, (running, whole, units.cumprod(axis))), strict=True
        ):
            wanted = np.ldexp(unit * 1.0, exponents.cumsum(axis)).astype(each.dtype)
            np.testing.assert_array_equal(each, wanted)
            np.testing.assert_array_equal(last, wanted.take(-1, axis))


@pytest.mark.parametrize(
    ("terms", "product"),
    [
        (range(80), 0),
        ([100, 0.01] * 64, 1),
        ([1e-45, 1e38, 1e7], 1.401298),
        ([1e-20, -1e-20], -1e-40),
        ([1e30] * 9 + [-0.0], -0.0),
        ([1e-30] * 9 + [-np.inf], -np.inf),
        ([0, np.inf], np.nan),
        ([np.nan, 0], np.nan),
    ],
)
def test_special_terms_give_the_true_product(library, terms, product):
    line = np.ones(LINE[0], "f4")  # whose kernels are built already
    for places in (np.arange(len(terms)), np.linspace(0, line.size - 1, len(terms)).astype(int)):
        line[:] = 1
        line[places] = terms
        for got in (run(library, "prod", line, (0,)), run(library, "cumulative_prod", line, 0)[-1]):
            np.testing.assert_allclose(got, product, rtol=1e-5)
            assert np.isnan(product) or np.signbit(got) == np.signbit(product)


@SLOW
@pytest.mark.parametrize("exponent", [1023, -1023])
def test_a_long_products_exponent_does_not_wrap(library, exponent):
    terms = np.repeat(np.ldexp(1.0, [exponent, -exponent]), 5_000_000)
    far = np.ldexp(1.0, 2 * exponent)
    running = run(library, "cumulative_prod", terms, 0)
    assert np.all(running[1:-2] == far)
    assert running[-1] == run(library, "prod", terms, (0,)) == 1
    assert run(library, "prod", terms[:3_000_000], (0,)) == far


def test_a_sum_of_no_integers_keeps_nothing_of_an_earlier_one(library):
    assert run(library, "sum", np.full((40, 300_000), 7), (0,))[0] == 280
    assert run(library, "sum", np.zeros(0, "i8"), (0,)) == 0


def running(library, out, name, x, axis):
    chosen = options(AccumulateOptions, axis, None)
    return library.accumulate(out, oracle.REDUCTIONS.index(name), x, chosen)


@pytest.mark.parametrize(
    ("name", "dtype", "shape", "axis"),
    [
        ("max", "f4", *LINE),
        pytest.param("min", "f4", *COLUMNS, marks=SLOW),
        pytest.param("min", "i1", *LINE, marks=SLOW),
        pytest.param("max", "c8", *OTHERS[2], marks=SLOW),
        pytest.param("max", "f2", *OTHERS[1], marks=SLOW),
    ],
    ids=str,
)
def test_running_extremes_are_numpys(library, data, name, dtype, shape, axis):
    walk = np.cumsum(data.normal(size=shape), axis) / 8 - (20 if name == "max" else -20)
    terms = (np.round(walk) + 1j * walk if dtype[0] == "c" else walk).astype(dtype)
    if dtype[0] == "f":
        terms.flat[-terms.size // 8] = np.nan
    expected = getattr(np, f"{name}imum").accumulate(terms, axis)
    with library.scope():
        recipe = running(library, LAZY, name, library.upload(terms), axis)
        np.testing.assert_array_equal(library.download(recipe), expected, strict=True)
        np.testing.assert_array_equal(library.download(recipe, True), expected, strict=True)


@SLOW
def test_a_drawdown_is_one_launch_and_is_checked_tightly(library, data):
    steps = (data.normal(size=(20, 252)) * 0.01).astype("f4")
    with library.scope():
        prices = library.exp(LAZY, library.cumulative_sum(LAZY, library.upload(steps), 1))
        falls = library.subtract(
            LAZY, operand(running(library, LAZY, "max", prices, 1)), operand(prices)
        )
        worst = library.max(LAZY, falls, [1])
        assert len(library.explain(NEW, worst).splitlines()) == 1
        got, exact = library.download(worst), np.exp(np.cumsum(steps, 1, "f8"))
        assert got == pytest.approx((np.maximum.accumulate(exact, 1) - exact).max(1), abs=1e-6)
        assert library.c.ga_check(library.upload(got), worst, None) == 0
        assert library.c.ga_check(library.upload(got + np.float32(1e-4)), worst, None) != 0
        library.c.ga_clear_error()
