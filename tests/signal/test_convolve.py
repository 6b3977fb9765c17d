import ctypes

import numpy as np
import pytest
from differential.library import LAZY, NEW, Ints, options
from scipy import signal

MODES = ("full", "same", "valid")


class Options(ctypes.Structure):
    _fields_ = (("struct_size", ctypes.c_size_t), ("mode", ctypes.c_int), ("axes", Ints))


def call(ga, name, out, a, b, mode="full", axes=None):
    chosen = options(Options, MODES.index(mode), axes or Ints())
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
        check(call(ga, name, LAZY, a, b, mode), expected, np.result_type(a, b))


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
def test_several_axes_and_batches(ga, check, noise, a_shape, b_shape, axes, mode):
    a, b = noise(a_shape), noise(b_shape, "c8")
    check(call(ga, "convolve", LAZY, a, b.real, mode, axes), convolved(a, b.real, mode, axes), "f4")
    expected = convolved(a, np.flip(b, axes).conj(), mode, axes)
    check(call(ga, "correlate", LAZY, a, b, mode, axes), expected, "c8")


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


@pytest.mark.parametrize(
    ("a_shape", "b_shape", "dtype", "mode", "axes", "launches"),
    [
        pytest.param((3, 1000), (1, 25), "f4", "full", (1,), 2, id="one block"),
        pytest.param((3, 5000), (1, 25), "f4", "same", (1,), 2, id="whole blocks"),
        pytest.param((3, 5003), (1, 25), "f4", "same", (1,), 3, id="a partial block"),
        pytest.param((5024,), (25,), "c8", "valid", None, 2, id="complex blocks"),
        pytest.param((28, 28), (5, 5), "f4", "full", None, 5, id="an image"),
    ],
)
def test_on_the_device(ga, check, noise, a_shape, b_shape, dtype, mode, axes, launches):
    a, b = noise(a_shape, dtype), noise(b_shape, dtype)
    recipe = call(ga, "convolve", LAZY, a, b, mode, axes)
    assert len(ga.explain(NEW, recipe).splitlines()) == launches
    check(call(ga, "convolve", NEW, a, b, mode, axes), convolved(a, b, mode, axes), dtype)


def test_blocks_may_be_written_over_their_signal(ga, check, noise):
    x, taps = noise((3, 5003)), noise((1, 25))
    handle = ga.upload(x)
    ga.convolve(handle, handle, ga.upload(taps), options(Options, MODES.index("same"), (1,)))
    check(handle, convolved(x, taps, "same", (1,)), "f4")
