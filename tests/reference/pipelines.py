"""Seeded random pipelines of transforms, convolutions, reductions and scans, on varied signals.

A step is a function of a Pipeline and an array. It makes its operations into the pipeline's `out`,
so the same steps give one recipe under LAZY, and run one by one under NEW.
"""

import ctypes
from ctypes import POINTER, c_bool, c_double, c_int, c_int64, c_longdouble, c_size_t

import numpy as np
from differential.library import LAZY, Ints, operands, options

SAME = 1
MISMATCH = 15


class FftOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("axes", Ints), ("n", Ints), ("norm", c_int), ("engine", c_int))


class ConvolveOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("mode", c_int), ("axes", Ints))


class Report(ctypes.Structure):
    _fields_ = (
        ("size", c_int64),
        ("differing", c_int64),
        ("unchecked", c_int64),
        ("l2", c_double),
        ("index", c_int64 * 32),
        ("values", c_longdouble * 4),
        ("error", c_double),
        ("allowed", c_double),
    )


class CheckOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("tolerances", c_double * 4),
        ("length", c_int64),
        ("exact", c_bool),
        ("nans", c_int),
        ("report", POINTER(Report)),
    )


def check(ga, got, recipe):
    """Gives ga_check's complaint, which is empty if it has none, and its report."""
    report = Report()
    opts = CheckOptions(ctypes.sizeof(CheckOptions), report=ctypes.pointer(report))
    status = ga.c.ga_check(got, recipe, ctypes.byref(opts))
    complaint = ga.c.ga_last_error().decode() if status else ""
    ga.c.ga_clear_error()
    assert status in (0, MISMATCH), complaint
    return complaint, report


# ---- Signals. Only the first two have rounding errors with no pattern. ----


def gaussian(random, shape):
    return random.standard_normal(shape) + 1j * random.standard_normal(shape)


def uniform(random, shape):
    return random.uniform(-1, 1, shape) + 1j * random.uniform(-1, 1, shape)


def phases(shape):
    return np.broadcast_to(2j * np.pi * np.arange(shape[1]) / shape[1], shape)


def offset(random, shape):
    return 100 + gaussian(random, shape)


def tone(random, shape):
    return np.exp(phases(shape) * random.integers(shape[1]))


def tones_in_noise(random, shape):
    strong, weak = random.uniform(0, shape[1], 2)
    waves = 30 * np.exp(phases(shape) * strong) + np.exp(phases(shape) * weak)
    return waves + gaussian(random, shape)


def periodic(random, shape):
    return np.broadcast_to(np.resize(gaussian(random, 2 ** random.integers(5)), shape[1]), shape)


def impulses(random, shape):
    values = np.zeros(shape, complex)
    values[np.arange(shape[0]), random.integers(shape[1], size=shape[0])] = 0.7 + 0.1j
    return values


def chirp(random, shape):
    return np.exp(phases(shape) * np.arange(shape[1]) * random.uniform(0.1, 0.5))


def pulse(random, shape):
    return np.exp(-(((phases(shape).imag - np.pi) * random.uniform(3, 30)) ** 2)) + 0j


def uneven_rows(random, shape):
    return gaussian(random, shape) * 10 ** random.uniform(-2, 2, (shape[0], 1))


NOISES = [gaussian, uniform]
SIGNALS = [*NOISES, offset, tone, tones_in_noise, periodic, impulses, chirp, pulse, uneven_rows]


class Pipeline:
    def __init__(self, ga, out, shape, dtype, seed):
        self.ga, self.out, self.shape, self.dtype = ga, out, shape, np.dtype(dtype)
        self.random = np.random.default_rng(seed)

    def run(self, signal, steps):
        x = self.upload(signal(self.random, self.shape))
        for step in steps:
            x = step(self, x)
        return x

    def upload(self, values):
        dtype = self.dtype if np.iscomplexobj(values) else np.finfo(self.dtype).dtype
        return self.ga.upload(np.asarray(values, dtype))

    def eval(self, formula, *arguments):
        return self.ga.eval(self.out, formula, operands(arguments))

    def transform(self, name, x, axes=(1,)):
        n = [self.shape[axis] for axis in axes]
        return getattr(self.ga, name)(self.out, x, options(FftOptions, axes, n))

    def reduce(self, name, x, axes=(1,)):
        return getattr(self.ga, name)(self.out, x, axes)

    def per_row(self, name, x):
        return self.ga.expand_dims(self.reduce(name, x), [1])

    def filtered(self, x, response, axes=(1,)):
        spectrum = self.eval("x, h -> x * h", self.transform("fft", x, axes), self.upload(response))
        return self.transform("ifft", spectrum, axes)


# ---- Steps from a complex array to another ----


def round_trip(p, x):
    return p.transform("ifft", p.transform("fft", x))


def all_pass(p, x):
    return p.filtered(x, np.exp(2j * np.pi * p.random.random(p.shape[1])))


def plane_all_pass(p, x):
    return p.filtered(x, np.exp(2j * np.pi * p.random.random(p.shape)), (0, 1))


def real_round_trip(p, x):
    spectrum = p.transform("rfft", p.eval("x -> real(x)", x))
    return p.eval("x, y -> complex(y, imag(x))", x, p.transform("irfft", spectrum))


def random_filter(p, x):
    return p.filtered(x, gaussian(p.random, p.shape[1]) / 1.4)


def split_step(p, x):
    return p.eval("u -> u * cis(0.1 * abs2(u))", all_pass(p, x))


def convolve(p, x):
    taps = np.zeros((1, 33), complex)
    taps[0, 16] = 1
    taps = p.upload(taps + gaussian(p.random, taps.shape) / 20)
    return p.ga.convolve(p.out, x, taps, options(ConvolveOptions, SAME, [1]))


def window(p, x):
    return p.eval("x, w -> x * w", x, p.upload(np.hamming(p.shape[1]) * 1.5))


def over_peak(p, x):
    return p.eval("x, m -> x / m", x, p.per_row("max", p.eval("x -> abs(x)", x)))


def over_rms(p, x):
    return p.eval("x, m -> x / sqrt(m)", x, p.per_row("mean", p.eval("x -> abs2(x)", x)))


def spectrum(p, x):
    return p.eval("x, s -> x * s", p.transform("fft", x), p.shape[1] ** -0.5)


def column_spectrum(p, x):
    return p.eval("x, s -> x * s", p.transform("fft", x, (0,)), p.shape[0] ** -0.5)


def narrow_band(p, x):
    width = p.shape[1] // p.random.choice([4, 32, 256]) + 1
    band = np.roll(np.arange(p.shape[1]) < width, p.random.choice([0, 1, 50]))
    return p.filtered(x, band * (0.9 + 0j))


def less_mean(p, x):
    return p.eval("x, m -> x - m", x, p.per_row("mean", x))


def less_first(p, x):
    return spectrum(p, p.eval("x, b -> x - b", x, p.ga.slice(x, ":, :1")))


def less_tone(p, x):
    wave = p.upload(np.exp(phases(p.shape)[0] * 5) / p.shape[1])
    amplitude = p.ga.slice(p.transform("fft", x), ":, 5:6")
    return spectrum(p, p.eval("x, a, w -> x - a * w", x, amplitude, wave))


def held_edge(p, x):
    edge, kept = 1, 16
    start = p.ga.slice(window(p, x), f":, :{kept}")
    return spectrum(p, p.ga.pad(p.out, start, [0, 0], [0, p.shape[1] - kept], edge))


def less_plane_mean(p, x):
    centred = p.eval("x, m -> x - m", x, p.reduce("mean", x, (0, 1)))
    return p.transform("fft", centred, (0, 1))


def less_trend(p, x):
    ramp = np.linspace(-1, 1, p.shape[1])
    ramp = p.upload(ramp / np.linalg.norm(ramp))
    slope = p.per_row("sum", p.eval("x, t -> x * t", x, ramp))
    return p.eval("x, s, t -> x - s * t", x, slope, ramp)


def mix(p, x):
    times = p.upload(np.arange(p.shape[1], dtype=float))
    return p.eval("x, t, w -> x * cis(w * t + 0.3)", x, times, p.random.uniform(0, 3))


def running_sum(p, x):
    return p.eval("x -> x * 0.01", p.ga.cumulative_sum(p.out, x, 1))


def whiten(p, x):
    return p.transform("ifft", p.eval("z -> z / (abs(z) + 0.001)", p.transform("fft", x)))


def gate(p, x):
    z = spectrum(p, x)
    return p.transform("ifft", p.eval("z -> z if abs(z) > 1 else 0", z))


# Each of these keeps the size of a noise, and of its error. With each is its number of transforms.
TAME_STEPS = {
    round_trip: 2,
    all_pass: 2,
    plane_all_pass: 4,
    real_round_trip: 2,
    random_filter: 2,
    split_step: 2,
    convolve: 2,
    window: 0,
    over_peak: 0,
    over_rms: 0,
    spectrum: 1,
    column_spectrum: 1,
}
WILD_STEPS = [narrow_band, less_mean, less_plane_mean, less_trend, mix, running_sum, whiten, gate]
WILD_STEPS += [less_first, less_tone, held_edge]


# ---- Last steps ----


def power(p, x):
    return p.eval("x -> abs2(x)", x)


def mean_power(p, x):
    return p.reduce("mean", power(p, x), (0,))


def energy(p, x):
    return p.reduce("sum", power(p, x))


def running_energy(p, x):
    return p.ga.cumulative_sum(p.out, power(p, x), 1)


def peak(p, x):
    return p.reduce("max", p.eval("x -> abs(x)", x))


def deviation(p, x):
    return p.reduce("std", x)


def total(p, x):
    return p.reduce("sum", x)


def column_total(p, x):
    return p.reduce("sum", x, (0,))


def peak_place(p, x):
    return p.reduce("argmax", p.eval("x -> abs(x)", x))


def decibels(p, x):
    return p.eval("x -> 10 * log10(x)", mean_power(p, spectrum(p, x)))


def phase(p, x):
    return p.eval("x -> angle(x)", x)


def count_above(p, x):
    return p.reduce("count_nonzero", p.eval("x -> abs(x) > 1", x))


def near_one_product(p, x):
    return p.reduce("prod", p.eval("x -> 1 + tanh(real(x)) / 64", x))


TAME_ENDS = [power, mean_power, energy, running_energy, peak, deviation]
WILD_ENDS = [total, column_total, peak_place, decibels, phase, count_above, near_one_product]


def pick(random, items):
    return items[random.integers(len(items))]


def tame_steps(random, transforms):
    steps = []
    while not steps or sum(TAME_STEPS[step] for step in steps) < transforms:
        steps.append(pick(random, list(TAME_STEPS)))
    if sum(TAME_STEPS[step] for step in steps) > max(transforms, 4):
        steps.pop()
    return steps + ([pick(random, TAME_ENDS)] if random.random() < 0.4 else [])


def any_steps(random, most):
    steps = [pick(random, [*TAME_STEPS, *WILD_STEPS]) for _ in range(random.integers(1, most + 1))]
    return steps + ([pick(random, TAME_ENDS + WILD_ENDS)] if random.random() < 0.6 else [])


def recipe_of(ga, shape, dtype, seed, signal, steps):
    return Pipeline(ga, LAZY, shape, dtype, seed).run(signal, steps)


def describe(shape, dtype, seed, signal, steps):
    return f"{shape} {dtype}, seed {seed}: {', '.join(f.__name__ for f in [signal, *steps])}"
