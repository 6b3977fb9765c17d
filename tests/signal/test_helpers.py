from ctypes import c_bool, c_double, c_int64

import numpy as np
import pytest
from differential.library import LAZY, NEW, Ints
from scipy.signal import get_window

F16, F32, F64 = map(np.dtype, ("f2", "f4", "f8"))


def test_next_lengths_are_the_least_of_their_kind(ga):
    ga.c.ga_next_fast_len.restype = ga.c.ga_next_pow2.restype = c_int64
    smooth = {1}
    for prime in (2, 3, 5, 7):
        smooth = {n * prime**k for n in smooth for k in range(59) if n * prime**k <= 2**58}
    every = np.array(sorted(smooth))
    even, powers = every[every % 2 == 0], 2 ** np.arange(59)
    for n in [*range(3000), 2**31 + 1, 10**15 + 1, 2**57 + 1, 2**58 - 1, 2**58]:
        assert ga.c.ga_next_fast_len(c_int64(n), c_bool(False)) == every[every.searchsorted(n)]
        assert ga.c.ga_next_fast_len(c_int64(n), c_bool(True)) == even[even.searchsorted(n)]
        assert ga.c.ga_next_pow2(c_int64(n)) == powers[powers.searchsorted(n)]


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
def test_shifts_move_odd_and_even_axes(ga, check, noise, name):
    for shape, axes in [((5,), None), ((4, 7), None), ((3, 1, 6), (-1, 0)), ((0, 3), (1,))]:
        x = noise(shape)
        expected = getattr(np.fft, name)(x, axes)
        for out in (LAZY, NEW):
            check(getattr(ga, name)(out, ga.upload(x), axes or Ints()), expected, "f4")
    for x, axes in [(noise((4, 7)), ()), (noise(()), Ints())]:
        check(getattr(ga, name)(LAZY, ga.upload(x), axes), x, "f4")


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(ga, check, name):
    for n in (1, 2, 7, 8, 1001):
        for out, dtype in [(NEW, F32), (LAZY, F16), (LAZY, None)]:
            made = getattr(ga, name)(out, ga.queue, dtype, c_int64(n), c_double(0.01))
            check(made, getattr(np.fft, name)(n, 0.01), dtype or F64)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(
    "kind", [("hann",), ("hamming",), ("blackman",), *(("kaiser", b) for b in (0, 8.6, 700))]
)
def test_windows(ga, check, kind, periodic):
    for n in (0, 1, 2, 3, 16, 255):
        expected = get_window(kind, n, fftbins=periodic) if n else np.empty(0)
        shape = (c_int64(n), int(periodic), *map(c_double, kind[1:]))
        make = getattr(ga, kind[0])
        for out, dtype in [(NEW, F32), (LAZY, F32), (NEW, F16), (NEW, None)]:
            actual = ga.download(make(out, ga.queue, dtype, *shape))
            assert actual.dtype == (dtype or F64)
            np.testing.assert_allclose(
                actual, expected, atol=max(np.finfo(actual.dtype).eps, 1e-13)
            )


def test_a_window_fills_a_view(ga, check):
    whole = ga.upload(np.zeros(16, F32))
    ga.hamming(ga.slice(whole, "::2"), ga.queue, F32, c_int64(8), 0)
    check(whole, np.stack([np.hamming(8), np.zeros(8)], 1).ravel(), F32)
