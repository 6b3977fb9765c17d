import itertools

import numpy as np
import pytest
from differential.library import LAZY, NEW, NULL, FftOptions, Ints, operand, options
from scipy import fft

NORMS = ("backward", "ortho", "forward")
TYPES = (1, 2, 3, 4)
KINDS = list(itertools.product(("dct", "dst"), TYPES))
RESULTS = {"?": "f4", "i2": "f4", "i4": "f8", "f2": "f4"} | {
    d: d for d in ("f4", "f8", "c8", "c16")
}

each_kind = pytest.mark.parametrize(("name", "kind"), KINDS)
each_call = pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
each_type = pytest.mark.parametrize("kind", TYPES)


def call(ga, name, out, x, kind, axes=(-1,), s=None, norm="backward"):
    """Takes SciPy's keywords, and an array of NumPy's or a handle."""
    given = ga.upload(x) if isinstance(x, np.ndarray) else x
    chosen = options(FftOptions, axes, s or Ints(), NORMS.index(norm))
    return getattr(ga, name)(out, given, kind, chosen)


def by_scipy(name, x, kind, axes=(-1,), **given):
    return getattr(fft, name + "n")(x.astype(np.result_type(x, "f8")), kind, axes=axes, **given)


def launches(ga, recipe):
    return len(ga.explain(NEW, recipe).splitlines())


def test_known_values(ga, fetch):
    x = ga.upload(np.array([1, 4, 2, -3], "f4"))
    np.testing.assert_allclose(fetch(ga.dct(LAZY, x, 1, NULL)), [10, 6, -8, 0], atol=2e-6)
    expected = [8, 8.92177, -11.313708, -0.634051]
    np.testing.assert_allclose(fetch(ga.dct(LAZY, x, 2, NULL)), expected, atol=5e-6)


@each_call
@each_type
def test_each_short_length_and_norm(ga, check, noise, name, kind):
    shortest = 2 if kind == 1 and "dct" in name else 1
    for length, norm in itertools.product(range(shortest, 10), NORMS):
        x = noise((3, length), "f8")
        check(call(ga, name, LAZY, x, kind, norm=norm), by_scipy(name, x, kind, norm=norm), "f8")


@each_call
@each_type
def test_random_views_axes_lengths_and_dtypes(ga, check, noise, name, kind):
    random = np.random.default_rng([kind, *name.encode()])
    for dtype, result in 2 * list(RESULTS.items()):
        rank = random.integers(1, 4)
        x = noise(random.integers(4, 30, rank))
        x = x > 0 if dtype == "?" else noise(x.shape, dtype)
        view = ga.permute(ga.slice(ga.upload(x), "::-2"), list(reversed(range(rank))))
        axes = [int(axis) for axis in random.permutation(rank)[: random.integers(1, rank + 1)]]
        lengths = [int(n) for n in random.integers(2, 40, len(axes))]
        given = {"axes": axes, "s": lengths if random.integers(2) else None}
        given["norm"] = NORMS[random.integers(3)]
        expected = by_scipy(name, x[::-2].T, kind, **given)
        check(call(ga, name, LAZY, view, kind, **given), expected, result)


@pytest.mark.parametrize(("kind", "length"), [(2, 1 << 18), (3, 1 << 18), (4, 9 << 15), (4, 3**11)])
def test_lengths_too_long_for_a_table(ga, check, noise, kind, length):
    x = noise(length) + 1
    made = call(ga, "dct", LAZY, x, kind, norm="ortho")
    check(made, by_scipy("dct", x, kind, norm="ortho"), "f4")


@each_kind
def test_results_near_the_largest_float_do_not_overflow(ga, check, noise, name, kind):
    for length, norm in itertools.product((64, 45), NORMS):
        results = np.vstack([np.eye(length)[[0, 1, -1]], np.sign(noise(length))])
        x = by_scipy("i" + name, results, kind, norm=norm)
        x = (x * 3e38 / np.maximum(np.abs(x).max(axis=1, keepdims=True), 1)).astype("f4")
        check(call(ga, name, LAZY, x, kind, norm=norm), by_scipy(name, x, kind, norm=norm), "f4")


@each_kind
def test_no_rows_no_samples_and_no_axes(ga, check, noise, name, kind):
    check(call(ga, name, NEW, noise((0, 5), "c8"), kind, s=[7]), np.empty((0, 7)), "c8")
    check(call(ga, name, LAZY, noise((2, 0)), kind, s=[6]), np.zeros((2, 6)), "f4")
    x = noise(3, "i2")
    check(call(ga, name, LAZY, x, kind, axes=[]), x, "f4")


@each_kind
def test_a_row_is_one_launch_with_the_work_around_it(styled, name, kind):
    ga = styled
    for length, dtype, norm in itertools.product((256, 225), ("f4", "c8"), NORMS[:2]):
        x = ga.abs(LAZY, ga.empty(ga.queue, np.dtype("f4"), (40, 200)))
        y = call(ga, name, LAZY, ga.astype(LAZY, x, np.dtype(dtype)), kind, s=[length], norm=norm)
        assert launches(ga, y) == launches(ga, ga.abs(LAZY, y)) == 1


@each_kind
def test_a_plane_takes_a_launch_for_each_axis(styled, name, kind):
    ga = styled
    x = ga.empty(ga.queue, np.dtype("f4"), (3, 256, 256))
    assert launches(ga, call(ga, name, LAZY, x, kind, axes=(1, 2))) == 2


@pytest.mark.parametrize(("axes", "expected"), [((2,), 1), ((1, 2), 3)])
def test_an_inverse_fuses_with_the_forward_transform(styled, axes, expected):
    ga = styled
    x = ga.empty(ga.queue, np.dtype("f4"), (3, 256, 256))
    weighted = ga.multiply(LAZY, operand(call(ga, "dct", LAZY, x, 2, axes=axes)), operand(x))
    assert launches(ga, call(ga, "idct", LAZY, weighted, 2, axes=axes)) == expected


def test_a_small_plane_of_type_2_is_one_launch_in_the_gpu_style(styled):
    blocks = styled.empty(styled.queue, np.dtype("f4"), (100, 8, 8))
    made = call(styled, "dct", LAZY, blocks, 2, axes=(1, 2))
    assert launches(styled, made) == (1 if styled.style == "gpu" else 2)


def run_and_compare(ga, name, x, kind, **given):
    """Holds the device to twice an FFT's error, and to the estimates of ga_check."""
    recipe = call(ga, name, LAZY, x, kind, **given)
    got, expected = ga.copy(NEW, operand(recipe)), by_scipy(name, x, kind, **given)
    limit = 1e-6 if np.finfo(x.dtype).bits == 32 else 2e-15
    assert np.linalg.norm(ga.download(got) - expected) <= limit * np.linalg.norm(expected)
    ga.require(ga.c.ga_check(got, recipe, NULL) == 0)


@pytest.mark.parametrize("name", ["dct", "idct"])
def test_on_the_device(styled, noise, name):
    run_and_compare(styled, name, noise((5, 64)), 2, norm="ortho")


@pytest.mark.parametrize(
    ("name", "kind", "shape", "dtype", "axes"),
    [
        pytest.param("dst", 1, (15, 6), "f4", (0,), marks=pytest.mark.slow),
        ("dst", 4, (5, 24), "f8", (1,)),
        pytest.param("dct", 2, (5, 8, 8), "f4", (1, 2), marks=pytest.mark.slow),
    ],
)
def test_other_plans_on_the_device(styled, noise, name, kind, shape, dtype, axes):
    run_and_compare(styled, name, noise(shape, dtype), kind, axes=axes)


def test_in_place(ga, check, noise):
    x = noise((5, 64))
    both = ga.upload(x)
    call(ga, "dct", both, both, 2, norm="ortho")
    check(both, by_scipy("dct", x, 2, norm="ortho"), "f4")
