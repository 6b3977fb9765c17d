"""Random row programs. A pipeline grows forwards from an input, a step at a time, and its values
stay near 1. Each family gives its outputs, and the most that their plan may cost."""

import math
import os
from dataclasses import replace

import numpy as np
import oracle
from case import replaced
from delivery import (
    FITS_A_GROUP,
    ONE_LAUNCH,
    OVER_ROWS,
    Cost,
    Output,
    apart,
    deliver,
    over,
    report,
)
from graph import CONVOLVE_MODES, NORMS, PAD_MODES, Graph, along, rms

MOST_TRANSFORMS = 8  # in one launch
MOST_INPUTS = 8  # past this, a pipeline uses again what it has
MOST_ELEMENTS = 20000

LENGTHS = (
    (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024),
    (6, 10, 12, 20, 24, 30, 48, 60, 96, 100, 154, 360, 520, 1000),
    (1, 3, 5, 7, 9, 11, 13, 15, 21, 27, 45, 105, 243, 625, 1001),
    (17, 19, 31, 34, 51, 97, 127, 194, 257, 509, 1021, 1022),  # with a prime factor above 13
)
LONG_LENGTHS = (2048, 3000, 4096, 4099, 8192, 20000, 32768)
ROW_COUNTS = (1, 2, 3, 5, 7, 8, 9, 16, 17, 33, 67, 130, 1000)


def longest_row():
    return int(os.environ.get("GPUARRAY_TEST_LONGEST") or max(LONG_LENGTHS))


class Pipeline:
    """Every value has the same rank, and has its rows along `axis`."""

    def __init__(self, graph):
        self.graph, self.form = graph, graph.form
        self.chance, self.choice = graph.chance, graph.form.choice
        graph.scattering = self.choice([0, 0.3, 1])
        self.real = np.dtype(self.choice(["f4", "f4", "f4", "f8"]))
        self.limit = min(longest_row(), FITS_A_GROUP)
        self.length = self.any_length()  # of the transforms
        self.transforms = self.choice([1, 2, 2, 3, 3, 4, MOST_TRANSFORMS])  # the most to make
        self.values = []

        batch = [self.choice(ROW_COUNTS) for _ in range(self.choice([0, 1, 1, 1, 1, 2, 2, 3]))]
        while batch and math.prod(batch) * self.length > min(MOST_ELEMENTS, 20 * longest_row()):
            batch[batch.index(max(batch))] = max(batch) // 3 + 1 if max(batch) > 2 else 1
        if batch and self.chance(0.02):
            batch[0] = 0
        self.axis = len(batch) if self.chance(0.6) else self.form.randint(0, len(batch))
        self.shape = (*batch[: self.axis], self.length, *batch[self.axis :])

    def any_length(self):
        return self.choice([n for n in self.choice(LENGTHS) if n <= self.limit] or [self.limit])

    def extent(self, x):
        return x.shape[self.axis]

    def with_extent(self, shape, extent):
        return replaced(shape, self.axis, extent)

    def can_transform(self, count=1):
        return self.graph.transforms + count <= self.transforms

    def input(self, shape, kinds="fc"):
        is_complex = self.choice(kinds) == "c"
        return self.graph.input(
            np.result_type(self.real, "c8") if is_complex else self.real, *shape
        )

    def narrow_input(self, shape):
        """Of a dtype that a transform takes to the pipeline's precision."""
        dtypes = ["i1", "u1", "i2", "i2", "f2", "f2", "?"] if self.real == "f4" else ["i4", "i8"]
        return self.graph.input(self.choice(dtypes), *shape)

    def floating(self, x):
        if x.dtype.kind == "c" or x.dtype == self.real:
            return x
        return self.graph.astype(x, self.real)

    def start(self, shape=None):
        shape = shape or self.shape
        if self.chance(0.8):
            return self.input(shape)
        x = self.narrow_input(shape)
        if self.can_transform() and self.chance(0.5):
            return transform(self, x)
        return self.floating(x) if self.chance(0.5) else x * self.row(x, "f")

    def row(self, x, kinds="fc"):
        """An input that is the same for each row, as a window is."""
        return self.input((self.extent(x), *[1] * (len(x.shape) - self.axis - 1)), kinds)

    def scaled(self, x, within=2):
        """By a power of two, if its typical size is not `within` a factor of 1."""
        size = rms(x.value)
        if size < 1e-9 or 1 / within <= size <= within:
            return x
        return x * 2.0 ** -round(math.log2(size))

    def realised(self, x):
        if not x.is_complex:
            return x
        return self.graph.map(self.choice(["abs2", "abs2", "abs", "real", "imag"]), x)

    def partner(self, x):
        """Something to combine with `x`: an earlier value, an input, or an input's spectrum."""
        earlier = [y for y in self.values if y.shape == x.shape and y is not x]
        is_full = len(self.graph.inputs) >= MOST_INPUTS
        if is_full or (earlier and self.chance(0.5)):
            return self.choice(earlier or [x])
        if self.can_transform() and self.extent(x) == self.length and self.chance(0.4):
            return self.graph.fft(self.input(x.shape), (self.axis,))
        if self.chance(0.4):
            return self.row(x)
        return self.input(self.with_extent(x.shape, 1) if self.chance(0.2) else x.shape)

    def grow(self, x, steps, least=1, most=5):
        for _ in range(self.form.randint(least, most)):
            self.values.append(x)
            x = self.scaled(self.choice(steps)(self, x), within=64)
        return x

    def factors(self, x, count):
        """Numbers of which `count` have a product near 1."""
        if x.is_complex:
            return self.graph.cis(self.scaled(self.graph.real(x)))
        return self.graph.tanh(self.scaled(x)) * 2.0 ** -count.bit_length() + 1

    def reduced(self, x, axes, keepdims, names=oracle.REDUCTIONS):
        graph, count = self.graph, math.prod(x.shape[axis] for axis in axes)
        name = self.choice(names if count else ["sum", "prod", "any", "all", "count_nonzero"])
        if name == "prod":
            x = self.factors(x, count)
        elif name in ("any", "all", "count_nonzero"):
            x = self.realised(x)
            share = {"any": 0.5, "all": count - 0.5}.get(name, count / 3) / max(count, 1)
            limit = np.quantile(x.value, 1 - share) if x.value.size else 0
            x = graph.exceeds(x, float(np.float32(limit + rms(x.value) / 100)))
        elif name.startswith("arg") or (name in ("min", "max") and self.chance(0.8)):
            x = self.realised(x)
        if name.startswith("arg") and self.chance(0.7):
            x = self.scaled(x) + self.input(x.shape, "f")  # symmetric spectra and pads have ties
        correction = int(name in ("var", "std") and count > 1 and self.chance(0.3))
        return graph.reduce(name, x, *axes, keepdims=keepdims, correction=correction)

    def ended(self, x):
        """The rows themselves, a reduction of each, or a bin of each."""
        if self.chance(0.7):
            return x
        if self.chance(0.15):
            return x[along(self.axis, self.form.randrange(self.extent(x)))]
        return self.reduced(x, (self.axis,), self.chance(0.3))


# ---- Steps: each takes a value to another ----


def unary(p, x):
    graph = p.graph
    name = p.choice(["negative", "conj", "square", "abs", "abs2", "real", "tanh", "cis", "log"])
    if name in ("tanh", "cis"):
        return graph.map(name, p.scaled(p.realised(x)))
    if name == "log":
        return graph.log(graph.abs2(p.scaled(x)) + 0.5)
    return graph.map(name, x)


def binary(p, x):
    graph, y = p.graph, p.partner(x)
    name = p.choice(["add", "subtract", "multiply", "multiply", "divide", "maximum", "where"])
    if name == "divide":
        return x / (graph.abs(p.scaled(y)) + 1)
    if name == "where":
        return graph.where(graph.exceeds(graph.real(p.scaled(y)), 0.375), x, y)
    if name == "maximum":
        return graph.map(p.choice(["maximum", "hypot", "complex"]), p.realised(x), p.realised(y))
    return graph.map(name, *p.form.sample([x, y], 2))


def broadcast_back(p, x):
    source = p.choice([y for y in p.values if len(y.shape) == len(x.shape)][-3:] or [x])
    if p.with_extent(source.shape, 1) != p.with_extent(x.shape, 1):
        source = x
    each = p.scaled(p.floating(p.reduced(source, (p.axis,), keepdims=True)))
    if p.chance(0.4):
        return x / (p.graph.abs(each) + 0.5)
    return p.scaled(x) - each if p.chance(0.5) else p.scaled(x) + each


def scan(p, x):
    if p.chance(0.75):
        return p.graph.scan("sum", x, p.axis)
    return p.graph.scan("prod", p.factors(x, p.extent(x)), p.axis)


def transform(p, x):
    """Of the pipeline's length, to which it pads or crops."""
    if not p.can_transform():
        return unary(p, x)
    if x.is_complex and p.extent(x) == p.length // 2 + 1 and p.chance(0.8):
        name = "irfft"
    else:
        name = p.choice(["fft", "fft", "ifft", "ifft", "irfft"] + ["rfft"] * 5 * (not x.is_complex))
    usual = 2 * (p.extent(x) - 1) if name == "irfft" else p.extent(x)
    n = None if usual == p.length else (p.length,)
    return p.graph.transform(name, x, (p.axis,), n, p.choice([*NORMS, "backward"]))


def other_length(p, x):
    p.length = p.extent(x) if p.chance(0.4) else p.any_length()
    return transform(p, x)


def convolution(p, x, shared=False):
    """With a filter for each row, or one that they share."""
    room = p.limit * 3 // 4 - p.extent(x)  # the length is rounded up to a fast one
    if not p.can_transform(3) or room < 1:
        return binary(p, x)
    shape = [1] * len(x.shape) if shared else x.shape
    taps = p.input(p.with_extent(shape, p.form.randint(1, min(room, 40))))
    return p.graph.convolve(x, taps, p.axis, p.choice(CONVOLVE_MODES))


def shift(p, x):
    if p.chance(0.5):
        return p.graph.roll(x, p.form.randint(-2 * p.extent(x), 2 * p.extent(x)), p.axis)
    return p.choice([p.graph.fftshift, p.graph.ifftshift])(x, p.axis)


def flip(p, x):
    flipped = p.graph.flip(x, p.axis)
    return flipped if p.chance(0.6) else x + flipped * 0.5


def crop(p, x):
    """With a step, or as a difference of neighbours."""
    extent = p.extent(x)
    if extent > 1 and p.chance(0.2):
        return x[along(p.axis, slice(1, None))] - x[along(p.axis, slice(-1))] * 0.5
    first, last = p.form.randint(0, extent // 3), extent - 1 - p.form.randint(0, extent // 3)
    step = p.choice([1, 1, 1, 2, 2, 3, -1, -2])
    item = slice(first, last + 1, step) if step > 0 else slice(last, first - extent - 1, step)
    return x[along(p.axis, item)]


def pad(p, x):
    room = min(p.limit - p.extent(x), p.choice([3, 20, 2 * p.extent(x)]))
    if p.extent(x) < p.length and p.chance(0.5):
        room = p.length - p.extent(x)
    room = max(room, 0)
    before = p.choice([0, room // 2, p.form.randint(0, room)])
    return p.graph.pad(x, before, room - before, p.choice(PAD_MODES), p.axis)


def take(p, x):
    count = p.choice([p.length, p.extent(x), p.form.randint(1, p.extent(x))])
    return p.graph.take(x, count, p.axis, p.choice(["i4", "i8"]))


def join(p, x):
    count = p.choice([2, 2, 2, 3, 4, 8])
    if p.chance(0.25):
        bins = [x[along(p.axis, p.form.randrange(p.extent(x)))] for _ in range(count)]
        return p.graph.stack(bins, p.axis)
    most = max(p.limit // count, 1)
    parts = []
    for y in [x, p.partner(x), *p.form.choices([x, p.graph.negative(x)], k=count - 2)]:
        y = y if y.shape == x.shape else y * x
        extent = min(p.choice([p.extent(y), p.form.randint(1, p.extent(y))]), most)
        first = p.form.randint(0, p.extent(y) - extent)
        parts.append(y[along(p.axis, slice(first, first + extent))])
    p.form.shuffle(parts)
    return p.graph.concat(parts, p.axis)


# ---- Steps that leave the row, or its precision ----


def other_axis(p, x):
    p.axis = p.choice([axis for axis, extent in enumerate(x.shape) if extent])
    p.length = p.extent(x)
    return p.choice([transform, scan, broadcast_back, shift])(p, x)


def transposed(p, x):
    axes = p.form.sample(range(len(x.shape)), len(x.shape))
    p.axis = axes.index(p.axis)
    return p.graph.permute(x, *axes)


def other_precision(p, x):
    p.real = np.dtype("f8" if p.real == "f4" else "f4")
    return p.graph.astype(x, np.result_type(p.real, "c8") if x.is_complex else p.real)


def interleaved(p, x):
    if p.extent(x) > p.limit:
        return crop(p, x)
    pairs = p.graph.stack([x, unary(p, x)], p.axis + 1)
    return p.graph.reshape(pairs, *p.with_extent(x.shape, 2 * p.extent(x)))


def shared_filter(p, x):
    return convolution(p, x, shared=True)


LIGHT = (unary, binary, binary)
ROW_WORK = (*LIGHT, broadcast_back, broadcast_back, scan)
SPECTRAL = (*ROW_WORK, *[transform] * 4)
MOVES = (shift, shift, flip, crop, crop, pad, pad, take, join)
OFF_THE_ROW = (other_axis, other_axis, transposed, other_precision, interleaved, shared_filter)


# ---- Outputs ----


def fits_in(x, target):
    if (x.dtype, len(x.shape)) != (target.dtype, len(target.shape)):
        return False
    return all(mine <= its for mine, its in zip(x.shape, target.shape, strict=True))


def placed(p, results, most, overlapping=0.15):
    """If an output overlaps an input, each may go through a temporary, and so cost a launch."""
    outputs, free = [], [x for x in p.graph.inputs if x.dtype.kind in "fc"]
    buffered = Cost(most.launches and most.launches + len(results), most.transforms)
    for x in results:
        targets = [target for target in free if fits_in(x, target)]
        if targets and p.chance(overlapping):
            target = p.choice([targets[0], p.choice(targets)])
            free.remove(target)
            near = [stride for stride in target.buffer.at.strides if abs(stride) <= 64]
            outputs.append(over(x, target, p.choice([0, 0, 0, 0, 1, -1, *near[:2]])))
            most = buffered
        elif len(results) == 1 and p.chance(0.3):
            outputs.append(Output(x))
        else:
            outputs.append(apart(x, np.result_type(x.dtype, "c8") if p.chance(0.05) else None))
    if len(results) == 1 and results[0].make and p.chance(0.5):
        outputs[0] = replace(outputs[0], eager=True)
    return outputs, most


# ---- Families ----


def rows(p):
    """With no transform."""
    p.transforms = 0
    return placed(p, [p.ended(p.grow(p.start(), ROW_WORK))], ONE_LAUNCH)


def spectrum(p, steps=SPECTRAL, most=4):
    """A value that follows from at least one transform."""
    shape = p.shape
    if p.chance(0.25):
        shape = p.with_extent(shape, min(p.form.randint(1, 2 * p.length), p.limit))
    x = p.grow(p.start(shape), steps, 0, 2)
    if p.chance(0.02):
        x = x[along(p.axis, slice(0))]
        p.transforms = max(p.transforms, p.graph.transforms + 1)
        x = p.graph.fft(x, (p.axis,), (p.length,))
        x = x + p.input(x.shape)
    return p.grow(transform(p, x), steps, 0, most)


def spectra(p):
    most = 12 if p.transforms == MOST_TRANSFORMS else 4
    return placed(p, [p.ended(spectrum(p, most=most))], ONE_LAUNCH)


def rearranged(p):
    return placed(p, [p.ended(spectrum(p, (*SPECTRAL, *MOVES, *MOVES)))], ONE_LAUNCH)


def mixed_lengths(p):
    p.transforms = p.choice([2, 4, 5, MOST_TRANSFORMS])
    steps = (*LIGHT, broadcast_back, crop, pad, *[other_length, convolution] * 3)
    return placed(p, [p.ended(spectrum(p, steps, 3))], ONE_LAUNCH)


def channelizers(p):
    graph, taps = p.graph, p.choice([2, 3, 4, 8, 16, 31, 32])
    if len(p.shape) > 1 and 0 not in p.shape and p.chance(0.5):
        axis = p.choice([axis for axis in range(len(p.shape)) if axis != p.axis])
        signal = p.input(replaced(p.shape, axis, p.shape[axis] + taps - 1))
        terms, summed = graph.windows(signal, axis, taps, 1), len(p.shape)
    else:
        summed = p.form.randint(0, len(p.shape))
        terms = p.input((*p.shape[:summed], taps, *p.shape[summed:]))
    kept = (summed, p.axis + (summed <= p.axis))
    weights = p.input([n if axis in kept else 1 for axis, n in enumerate(terms.shape)], "f")
    names = ["sum"] * 6 + ["mean", "max", "min", "prod", "var"]
    x = transform(p, p.reduced(terms * weights, (summed,), False, names))
    return placed(p, [p.ended(p.grow(x, (*SPECTRAL, shift), 0, 2))], ONE_LAUNCH)


def over_rows(p):
    x = spectrum(p, (*SPECTRAL, shift, crop), 2)
    others = [axis for axis in range(len(x.shape)) if axis != p.axis]
    axes = p.form.sample(others, p.form.randint(min(1, len(others)), len(others)))
    axes += [p.axis] if not axes or p.chance(0.2) else []
    result = p.reduced(x, sorted(axes), p.chance(0.3))
    if result.dtype.kind in "fc" and p.chance(0.3):
        result = p.graph.log(p.graph.abs2(p.scaled(result)) + 1)
    return placed(p, [result], OVER_ROWS)


def in_place(p):
    """Gives its first input's dtype and shape, to go over that."""
    first = p.input(p.shape)
    p.transforms = p.choice([0, 1, 2, 3])
    if p.transforms:
        steps = (*SPECTRAL, shift, flip)
        x = p.grow(transform(p, p.grow(first, steps, 0, 1)), steps, 0, 3)
    else:
        x = p.grow(first, ROW_WORK, 1, 4)
    if p.extent(x) < p.length:
        x = p.graph.pad(x, 0, p.length - p.extent(x), "wrap", p.axis)
    x = x if first.is_complex else p.realised(x)
    if x.dtype != first.dtype or p.chance(0.5):
        x = p.scaled(x) + first
    return placed(p, [x], ONE_LAUNCH, overlapping=1)


def planes(p):
    graph, side = p.graph, [n for n in (2, 3, 4, 5, 8, 12, 15, 16, 20, 24, 30, 32) if n <= p.limit]
    plane = (24, 40) if p.limit >= 40 and p.chance(0.1) else (p.choice(side), p.choice(side))
    shape = (*[p.choice([1, 2, 3, 9]) for _ in range(p.choice([0, 1, 1, 2]))], *plane)
    p.axis, p.transforms, axes, norm = len(shape) - 1, 0, (-2, -1), p.choice(NORMS)
    x = p.grow(p.start(shape), LIGHT, 0, 1)
    is_real = not x.is_complex and p.chance(0.8)
    x = graph.transform("rfft" if is_real else p.choice(["fft", "ifft"]), x, axes, None, norm)
    if p.chance(0.6):
        x = p.grow(x * p.input(x.shape[-2:]), LIGHT, 0, 2)
        x = graph.transform("irfft" if is_real else "ifft", x, axes, plane, norm)
    x = p.grow(x, LIGHT, 0, 1)
    return placed(p, [x], ONE_LAUNCH if graph.library.style == "gpu" else Cost())


def several_outputs(p):
    """Branches of one value."""
    p.transforms = p.transforms if p.chance(0.8) else 0
    steps = (*SPECTRAL, shift, crop) if p.transforms else ROW_WORK
    trunk = spectrum(p, most=1) if p.transforms else p.grow(p.start(), ROW_WORK, 1, 2)
    results = []
    for _ in range(p.choice([2, 2, 3])):
        x = p.grow(trunk, steps, 0, 2)
        results.append(x if p.chance(0.5) else p.reduced(x, (p.axis,), p.chance(0.3)))
    return placed(p, results, ONE_LAUNCH)


def stencils(p):
    """Elementwise outputs of one shape, which all read the first field."""
    p.transforms, fields = 0, [p.input([n + 2 for n in p.shape]) for _ in range(2)]

    def neighbour(field):
        starts = [p.form.randint(0, 2) for _ in p.shape]
        return field[tuple(slice(k, k + n) for k, n in zip(starts, p.shape, strict=True))]

    results = [
        p.grow(neighbour(fields[0]) + neighbour(p.choice(fields)) * 0.25, LIGHT, 0, 2)
        for _ in range(p.choice([2, 2, 3]))
    ]
    return placed(p, results, ONE_LAUNCH)


def statistics(p):
    """Reductions of one input over the same axes."""
    shape = p.graph.shape(min(p.choice([100, 5000, 200000]), 20 * longest_row()), (1, 2, 2, 3))
    x = p.input(shape, "f") if p.chance(0.8) else p.graph.input("i2", *shape)
    axes = sorted(p.form.sample(range(len(shape)), p.form.randint(1, len(shape))))
    names = ["sum", "mean", "var", "std", "min", "max", "argmin", "argmax"]
    results = [p.graph.reduce(name, x, *axes) for name in p.form.sample(names, p.choice([2, 3]))]
    return placed(p, results, Cost(launches=2))


def anything(p):
    """Past what one launch holds, so that the graph is cut."""
    p.transforms = p.choice([2, 4, 12])
    long = [n for n in LONG_LENGTHS if n <= longest_row()]
    if long and p.chance(0.15):
        p.length = p.limit = p.choice(long)
        p.shape = p.with_extent([min(n, 2) for n in p.shape], p.length)
    steps = (*SPECTRAL, *SPECTRAL, *MOVES, *OFF_THE_ROW, *OFF_THE_ROW, other_length, convolution)
    x, results = p.start(), []
    for _ in range(p.choice([1, 1, 2, 3])):
        x = p.grow(x, steps, 1, 4)
        axes = [axis for axis in range(len(x.shape)) if p.chance(0.5)]
        results.append(p.reduced(x, axes, False) if axes and p.chance(0.3) else x)
    return placed(p, results, Cost(), overlapping=0.4)


FAMILIES = (
    *(rows, spectra, rearranged, mixed_lengths, channelizers, over_rows, in_place, planes),
    *(several_outputs, stencils, statistics, anything),
)


# ---- Cases ----


def graph_for(library, family, seed, number, on_device=False, swapping=0):
    return Graph(library, f"{family.__name__} {library.style} {seed} {number}", on_device, swapping)


def play(graph, family):
    with graph.library.scope():
        deliver(graph, *family(Pipeline(graph)))


def described(graph, family, seed, number, failure):
    again = f"GPUARRAY_TEST_SEED={seed} GPUARRAY_TEST_CASES={number}:{number + 1}"
    if longest := os.environ.get("GPUARRAY_TEST_LONGEST"):
        again += f" GPUARRAY_TEST_LONGEST={longest}"
    again += f" -k '{graph.library.style}_style-{family.__name__}'"
    return f"{again}\n{report(graph, failure)}"
