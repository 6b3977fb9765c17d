import numpy as np
import pytest
from differential.library import DTYPES, LAZY, NEW, ConvolveOptions, Ints, options
from scipy import signal

MODES = ("full", "same", "valid")
METHODS = ("auto", "direct", "fft")


def call(ga, name, out, a, b, mode="full", axes=None, method="fft"):
    chosen = options(ConvolveOptions, MODES.index(mode), axes or Ints(), METHODS.index(method))
    return getattr(ga, name)(out, ga.upload(a), ga.upload(b), chosen)


def wide(x):
    return x.astype(np.result_type(x, "f8"))


def convolved(a, b, mode="full", axes=None):
    return signal.fftconvolve(wide(a), wide(b), mode, axes)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("dtypes", [("f4", "f4"), ("c8", "c8"), ("f8", "c8")], ids="-".join)
def test_lengths_in_either_order(ga, check, noise, name, mode, dtypes):
    short = [(n, m) for n in (1, 2, 5, 8, 37) for m in (1, 2, 5, 8, 37)]
    in_blocks = [(2049, 2), (2979, 32), (5003, 33), (33, 5003), (9001, 600), (20011, 2500)]
    for n, m in short + in_blocks:
        a, b = noise(n, dtypes[0]), noise(m, dtypes[1])
        expected = getattr(signal, name)(wide(a), wide(b), mode, method="fft")
        for method in ("auto", "fft") if min(n, m) < 64 else ("auto",):
            check(call(ga, name, LAZY, a, b, mode, None, method), expected, np.result_type(a, b))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("a_shape", "b_shape", "axes"),
    [
        ((12, 9), (4, 5), None),
        ((4, 5), (12, 9), None),
        ((6, 7, 8), (3, 1, 2), None),
        ((1, 9), (4, 3), None),
        ((3, 20), (1, 6), (-1,)),
        ((20, 3), (6, 3), (0,)),
        ((5, 2, 9), (2, 1, 4), (2, 0)),
        ((3, 4001), (3, 17), (1,)),
        ((2, 4001, 3), (1, 16, 3), (1,)),
        ((4001, 2), (9, 1), None),
    ],
)
@pytest.mark.parametrize("method", ["auto", "fft"])
def test_several_axes_and_batches(ga, check, noise, a_shape, b_shape, axes, mode, method):
    a, b = noise(a_shape), noise(b_shape, "c8")
    check(
        call(ga, "convolve", LAZY, a, b.real, mode, axes, method),
        convolved(a, b.real, mode, axes),
        "f4",
    )
    expected = convolved(a, np.flip(b, axes).conj(), mode, axes)
    check(call(ga, "correlate", LAZY, a, b, mode, axes, method), expected, "c8")


def test_a_bank_of_filters_broadcasts_in_same_mode(ga, check, noise):
    x, bank = noise((1, 30)), noise((4, 7))
    expected = convolved(np.repeat(x, 4, 0), bank, "same", (1,))
    check(call(ga, "convolve", LAZY, x, bank, "same", (1,)), expected, "f4")


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [("i2", "f4", "f4"), ("f2", "f2", "f4"), ("i4", "f4", "f8"), ("f4", "f8", "f8")],
)
def test_both_inputs_take_the_greater_precision(ga, check, noise, first, second, result):
    a, b = noise(20, first), noise(5, second)
    check(call(ga, "convolve", LAZY, a, b), convolved(a, b), result)


def test_no_axes_and_an_empty_batch(ga, check, noise):
    a, b = np.array(3, "f4"), np.array(2j, "c8")
    check(call(ga, "correlate", LAZY, a, b), np.array(-6j), "c8")
    for n in (9, 5003):
        made = call(ga, "convolve", NEW, noise((0, n)), noise((1, 4)), axes=(1,))
        check(made, np.empty((0, n + 3)), "f4")


@pytest.mark.parametrize("mode", MODES)
def test_an_axis_that_is_empty_in_either_input_is_empty_in_the_result(ga, check, noise, mode):
    for n, m in [(0, 3), (3, 0), (0, 0), (0, 1)]:
        check(call(ga, "convolve", NEW, noise(n), noise(m, "c16"), mode), np.empty(0), "c16")
    made = call(ga, "correlate", LAZY, noise((1, 0), "i2"), noise((4, 2), "i1"), mode, (1,))
    check(made, np.empty((4, 0)), "f4")


INTEGERS = [dtype for dtype in DTYPES if dtype.kind in "biu"]


def integers(shape, dtype, seed=0):
    """Of every size, with many at the ends of their range."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.8
    info = np.iinfo(dtype)
    values = random.integers(info.min, info.max, shape, dtype, endpoint=True)
    values >>= random.integers(0, info.bits, shape, dtype) * (random.random(shape) < 0.3)
    ends = random.choice(np.array([info.min, info.max], dtype), shape)
    return np.where(random.random(shape) < 0.3, ends, values)


def exact_sums(a, b, mode="full"):
    """Python's integers round once to a double, which holds any sum that gives an f32."""
    sums = np.zeros(np.add(a.shape, b.shape, dtype=int) - 1, object)
    for place in np.ndindex(b.shape):
        window = tuple(slice(at, at + n) for at, n in zip(place, a.shape, strict=True))
        sums[window] += a.astype(object) * int(b[place])
    kept = {"full": sums.shape, "same": a.shape, "valid": abs(np.subtract(a.shape, b.shape)) + 1}
    firsts = np.subtract(sums.shape, kept[mode]) // 2
    sums = sums[tuple(slice(at, at + n) for at, n in zip(firsts, kept[mode], strict=True))]
    return np.asarray(sums, "f8").astype(np.result_type(a, "f4", np.result_type(b, "f4")))


def assert_exact(actual, a, b, mode="full"):
    """Past 64 bits the reference rounds twice: to long double, and then to double."""
    expected = exact_sums(a, b, mode)
    short = abs(expected) < 2.0**64
    np.testing.assert_array_equal(actual[short], expected[short], strict=True)
    np.testing.assert_array_max_ulp(actual, expected, 1)
    assert not np.signbit(actual[expected == 0]).any()


@pytest.mark.parametrize("first", INTEGERS, ids=str)
def test_integers_of_any_two_dtypes_give_exact_sums(ga, fetch, first):
    for second in INTEGERS:
        for n, m, mode in [(23, 6, "full"), (5, 40, "same"), (9, 1, "valid")]:
            a, b = integers(n, first), integers(m, second, 1)
            for method in ("auto", "fft"):
                assert_exact(
                    fetch(call(ga, "convolve", LAZY, a, b, mode, None, method)), a, b, mode
                )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", ["u1", "i4", "i8"])
def test_integers_are_exact_in_blocks_and_on_several_axes(ga, fetch, dtype, mode):
    for shapes in [(2503, 9), ((7, 6), (3, 4)), ((5, 3, 4), (2, 3, 1)), ((1, 6), (4, 1))]:
        a, b = integers(shapes[0], dtype), integers(shapes[1], dtype, 1)
        if mode != "valid" or a.shape != (1, 6):
            assert_exact(fetch(call(ga, "correlate", LAZY, a, b, mode)), a, np.flip(b), mode)


def test_wide_sums_break_ties_by_their_lowest_bit_on_the_device(ga):
    """Each sum is a power of two, half of its last digit or a whole one, and -1, 0 or 1."""
    taps = np.array([1, 2**52, 2**62], "i8")
    for top in (2**41, 2**42, 2**43, 2**44, 2**45, 2**61):
        terms = [
            (sign * top, halves * (top >> 43), last)
            for sign in (1, -1)
            for halves in range(-3, 4)
            for last in (-1, 0, 1)
        ]
        a = np.array(terms, "i8").ravel()
        actual = ga.download(call(ga, "convolve", NEW, a, taps, method="auto"))
        np.testing.assert_array_equal(actual, exact_sums(a, taps))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(np.array([30000, 1], "i2"), np.array([30000, 1], "i2"), id="one limb"),
        pytest.param(integers(5, "i8"), integers(3, "u8"), marks=pytest.mark.slow),
        pytest.param(integers(9001, "i4"), integers(300, "i2"), marks=pytest.mark.slow),
        pytest.param(integers((40, 30), "i8"), integers((9, 5), "i4"), marks=pytest.mark.slow),
    ],
)
def test_integers_are_exact_on_the_device(ga, a, b):
    np.testing.assert_array_equal(ga.download(call(ga, "convolve", NEW, a, b)), exact_sums(a, b))


@pytest.mark.slow
@pytest.mark.parametrize(("dtype", "taps"), [("?", 2**18), ("u2", 2**14), ("u8", 2**12)])
def test_the_largest_sums_that_a_precision_is_trusted_with_are_exact(ga, dtype, taps):
    top = 1 if dtype == "?" else np.iinfo(dtype).max
    a, b = np.full(3 * taps, top, dtype), np.full(taps, top, dtype)
    counts = np.minimum(np.arange(1, 4 * taps), taps)
    counts = np.minimum(counts, counts[::-1])
    actual = ga.download(call(ga, "convolve", NEW, a, b))
    expected = (counts.astype(object) * top**2).astype("f8").astype(actual.dtype)
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "dtype", "mode", "axes", "launches"),
    [
        pytest.param((3, 1000), (1, 25), "f4", "full", (1,), {2}, id="one block"),
        pytest.param((3, 5000), (1, 25), "f4", "same", (1,), {2}, id="whole blocks"),
        pytest.param((3, 5003), (1, 25), "f4", "same", (1,), {3}, id="a partial block"),
        pytest.param((5024,), (25,), "c8", "valid", None, {2}, id="complex blocks"),
        pytest.param((28, 28), (5, 5), "f4", "full", None, {1, 4}, id="an image"),
    ],
)
def test_on_the_device(ga, check, noise, a_shape, b_shape, dtype, mode, axes, launches):
    a, b = noise(a_shape, dtype), noise(b_shape, dtype)
    recipe = call(ga, "convolve", LAZY, a, b, mode, axes)
    assert len(ga.explain(NEW, recipe).splitlines()) in launches
    check(call(ga, "convolve", NEW, a, b, mode, axes), convolved(a, b, mode, axes), dtype)


def test_blocks_may_be_written_over_their_signal(ga, check, noise):
    x, taps = noise((3, 5003)), noise((1, 25))
    handle = ga.upload(x)
    ga.convolve(
        handle,
        handle,
        ga.upload(taps),
        options(ConvolveOptions, MODES.index("same"), (1,), METHODS.index("fft")),
    )
    check(handle, convolved(x, taps, "same", (1,)), "f4")
