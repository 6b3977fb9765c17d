"""Row programs with names. Each takes a graph, a count of rows and a length, and gives results."""

from collections.abc import Callable
from dataclasses import dataclass

import oracle
from delivery import ONE_LAUNCH, OVER_ROWS, Cost, over
from graph import PAD_MODES


@dataclass(frozen=True)
class Program:
    make: Callable
    most: Cost
    length: int  # when it runs on the device


PROGRAMS = {}
IN_PLACE = {}


def program(length, most=ONE_LAUNCH, among=PROGRAMS):
    def register(make):
        among[make.__name__] = Program(make, most, length)
        return make

    return register


def in_place(length):
    return program(length, Cost(launches=2), IN_PLACE)


def power(g, rows, n):
    return g.abs2(g.fft(g.input("c8", rows, n)))


def windowed_power(g, rows, n):
    return g.abs2(g.fft(g.input("c8", rows, n) * g.input("f4", n)))


def softmax_of(g, x):
    weights = g.exp(x - g.of_rows("max", x))
    return weights / g.of_rows("sum", weights)


# ---- Pipelines that people run ----


@program(100)
def softmax(g, rows, n):
    return softmax_of(g, g.input("f4", rows, n))


@program(37)
def standardise(g, rows, n):
    x = g.input("f4", rows, n)
    return (x - g.of_rows("mean", x)) / g.sqrt(g.of_rows("var", x) + 2**-10)


@program(32)
def normalised_spectrum(g, rows, n):
    y = g.fft(g.input("c8", rows, n))
    return y / g.sqrt(g.of_rows("max", g.abs2(y)))


@program(64)
def peak_bin(g, rows, n):
    return g.reduce("argmax", power(g, rows, n), 1)


@program(15)
def waterfall(g, rows, n):
    return 10 * g.log10(g.fftshift(windowed_power(g, rows, n), 1))


@program(16, OVER_ROWS)
def max_hold(g, rows, n):
    return g.reduce("max", windowed_power(g, rows, n), 0)


@program(16, OVER_ROWS)
def cross_spectrum(g, rows, n):
    x, y = (g.fft(g.input("c8", rows, n)) for _ in range(2))
    return g.reduce("sum", x * g.conj(y), 0)


@program(32)
def delay(g, rows, n):
    x, y = (g.rfft(g.input("f4", rows, n)) for _ in range(2))
    cross = x * g.conj(y)
    return g.reduce("max", g.irfft(cross / (g.abs(cross) + 2**-10), n=(n,)), 1)


@program(24)
def denoise(g, rows, n):
    spectrum = g.rfft(g.input("f4", rows, n))
    p = g.abs2(spectrum)
    return g.irfft(spectrum * p / (p + g.of_rows("mean", p)), n=(n,))


@program(8)
def split_steps(g, rows, n):
    u, dispersion = g.input("c8", rows, n), g.input("c8", n)
    for _ in range(4):
        u = g.ifft(g.fft(u) * dispersion * 0.5)
        u = u * g.cis(0.125 * g.abs2(u))
    return u


def channels(g, rows, n, taps):
    frames = g.permute(g.windows(g.input("c8", rows + taps - 1, n), 0, taps, 1), 0, 2, 1)
    return g.fft(g.reduce("sum", frames * g.input("f4", taps, n), 1))


@program(16)
def channelizer(g, rows, n):
    return channels(g, rows, n, 8)


# ---- Any mix along the row ----


@program(17)
def correlation_of_two_inputs(g, rows, n):
    x, y = (g.fft(g.input("c8", rows, n)) for _ in range(2))
    return g.ifft(x * g.conj(y))


@program(12)
def columns_in_double(g, rows, n):
    y = g.rfft(g.input("f8", n, rows), (0,))
    return g.irfft(y - g.reduce("mean", y, 0, keepdims=True), (0,), (n,))


@program(20)
def spectral_roll_off(g, rows, n):
    p = power(g, rows, n)
    return g.reduce("count_nonzero", g.exceeds(g.scan("sum", p) / g.of_rows("sum", p), 0.875), 1)


@program(9)
def transform_of_a_scan(g, rows, n):
    return g.rfft(g.scan("sum", g.input("f4", rows, n)))


@program(8)
def power_over_its_peak(g, rows, n):
    p = power(g, rows, n)
    return p / g.of_rows("max", p)


@program(8)
def energy_of_each_row(g, rows, n):
    return g.reduce("sum", g.abs2(g.fft(g.input("c8", rows, 2, n))), 2)


@program(16)
def interleaved_integer_samples(g, rows, n):
    return g.fft(g.as_complex(g.astype(g.input("i2", rows, 2 * n), "f4")))


@program(40)
def padded_scan(g, rows, n):
    return g.pad(g.scan("sum", g.input("f4", rows, n - 1)), 1, 0)


# ---- Moves along the row ----


@program(15)
def centred_transform(g, rows, n):
    return g.fftshift(g.fft(g.ifftshift(g.input("c8", rows, n), 1)), 1)


@program(16)
def flips_and_steps(g, rows, n):
    y = g.fft(g.flip(g.input("c8", rows, n), 1))
    return g.ifft(y + g.conj(g.flip(y, 1)))[:, 1::2]


@program(16)
def band_of_a_spectrum(g, rows, n):
    band = g.fft(g.input("c8", rows, n))[:, 2 : n // 2]
    return g.ifft(g.pad(band, 1, n - n // 2 + 1))


@program(12)
def takes(g, rows, n):
    return g.take(g.fft(g.take(g.input("c8", rows, n - 3), n)), 5)


@program(8)
def joins(g, rows, n):
    y = g.fft(g.concat([g.input("c8", rows, 3), g.input("f4", rows, n - 3)]))
    return g.abs(g.concat([y[:, n // 2 :], y[:, : n // 2] * 2]))


@program(8, Cost(transforms=1))
def stack_of_parts(g, rows, n):
    y = g.fft(g.input("c8", rows, n))
    return g.stack([g.real(y), g.imag(y)], 0)


@program(64, Cost(transforms=1))
def stack_of_64_bins(g, rows, n):
    y = g.fft(g.input("c8", rows, n))
    return g.stack([y[:, 5 * k % n] for k in range(64)], 1)


# ---- Several outputs ----


@program(16)
def peak_and_bin(g, rows, n):
    p = power(g, rows, n)
    return [g.reduce("max", p, 1), g.reduce("argmax", p, 1)]


@program(12)
def spectrum_and_peak(g, rows, n):
    y = g.rfft(g.input("f4", rows, n))
    return [y, g.reduce("max", g.abs2(y), 1)]


@program(33)
def stencil_on_two_fields(g, rows, n):
    u, v = (g.input("f4", rows + 2, n + 2) for _ in range(2))
    reaction = u[1:-1, 1:-1] * g.square(v[1:-1, 1:-1])

    def diffused(x):
        return (x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) * 0.25

    return [diffused(u) - reaction, diffused(v) + reaction]


# ---- Outputs over their inputs ----


@in_place(64)
def spectrum_added_to_its_output(g, rows, n):
    z = g.input("c8", rows, n)
    return over(g.fft(g.input("c8", rows, n)) + z, z)


@in_place(64)
def mean_corrected(g, rows, n):
    m = g.input("f4", rows)
    return over(g.reduce("mean", g.input("f4", rows, n) - g.reshape(m, rows, 1), 1), m)


@in_place(50)
def softmax_in_place(g, rows, n):
    x = g.input("f4", rows, n)
    return over(softmax_of(g, x), x)


@in_place(30)
def scan_less_its_input(g, rows, n):
    x = g.input("f4", n, rows)
    return over(g.scan("sum", x, 0) - x, x)


@in_place(17)
def spectrum_times_its_input(g, rows, n):
    z = g.input("c8", rows, n)
    return over(g.fft(z) * z, z)


@in_place(15)
def shifted_spectrum_plus_flipped_input(g, rows, n):
    z = g.input("c8", rows, n)
    return over(g.fftshift(g.fft(z), 1) + g.flip(z, 1), z)


@in_place(32)
def real_filter_one_element_on(g, rows, n):
    x = g.input("f4", rows, n)
    return over(g.irfft(g.rfft(x) * g.input("c8", n // 2 + 1), n=(n,)) + x, x, shift=1)


@in_place(32)
def peak_into_the_first_column(g, rows, n):
    x = g.input("f4", rows, n)
    return over(g.of_rows("max", g.abs(g.rfft(x))), x)


@program(16, Cost(launches=3), IN_PLACE)
def spectra_swapped(g, rows, n):
    x, y = (g.input("c8", rows, n) for _ in range(2))
    spectrum = g.fft(x)
    return [over(spectrum, y), over(spectrum * y, x)]


@program(8, Cost(), IN_PLACE)
def plane_filtered_in_place(g, rows, n):
    z = g.input("c8", rows, 6, n)
    return over(g.ifft(g.fft(z, (1, 2)) * g.input("f4", 6, n), (1, 2)) + z, z)


# ---- Every reducer and every pad ----


def reducer_of(g, name, x, axis, keepdims):
    if name in ("any", "all", "count_nonzero"):
        x = g.exceeds(x, 1.5)
    return g.reduce(name, x, axis, keepdims=keepdims)


def every_reducer(g, x):
    """Of each row, broadcast back. The reducers of bools share one comparison, as PoCL miscompiles
    a vector of several that lives across a barrier."""
    sources = dict.fromkeys(("any", "all", "count_nonzero"), g.exceeds(x, 1.5))
    sources["prod"] = g.tanh(x) * 2**-6 + 1
    total = x
    for name in oracle.REDUCTIONS:
        total = total + g.astype(g.reduce(name, sources.get(name, x), -1, keepdims=True), x.dtype)
    return total


def every_pad(g, x):
    padded = [g.pad(x, 2, 3, mode) * (k + 1) for k, mode in enumerate(PAD_MODES)]
    return sum(padded[1:], padded[0])


@program(20)
def all_reducers_of_a_spectrum(g, rows, n):
    return every_reducer(g, g.abs(g.fft(g.input("c8", rows, n), norm="ortho")))


@program(13)
def all_pads_round_a_transform(g, rows, n):
    return every_pad(g, g.fft(every_pad(g, g.input("c8", rows, n - 5))[:, :-5]))
