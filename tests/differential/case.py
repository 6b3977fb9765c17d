"""One random case: its dice, its arrays in memory, and the record of what was done with them."""

import math
import random
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from dataclasses import dataclass

import numpy as np
from library import DTYPES, LAZY

GUARD = 64  # elements on each side of every array


@dataclass
class Term:
    """An array or a recipe, beside NumPy's value of it."""

    name: str
    handle: c_void_p
    value: np.ndarray
    make: Callable | None = None  # does its last operation again, into an `out`
    tolerance: float = 0

    @property
    def dtype(self):
        return self.value.dtype


@dataclass
class Placement:
    shape: tuple
    strides: list
    offset: int
    room: int  # elements in a buffer that holds it and its guards

    def view_of(self, flat):
        strides = [stride * flat.itemsize for stride in self.strides]
        return np.lib.stride_tricks.as_strided(flat[self.offset :], self.shape, strides)


class Case:
    """The fits of one case share `form`, which chooses all that a kernel depends on. They differ in
    `fit`, which chooses what is only an argument: long extents, offsets, pitches and data."""

    def __init__(self, library, name, fit, on_device):
        self.library, self.on_device = library, on_device
        self.form, self.fit = random.Random(name), random.Random(f"{name} {fit}")
        self.data = np.random.default_rng(self.fit.getrandbits(64))
        self.lines = []
        self.plan = ""

        # A GPU's kernels also depend on how things are aligned.
        self.grain = 16 if library.style == "gpu" else 1

        # The output's buffer, and how often an input is put there too.
        self.shared = self.out_placement = None
        self.sharing = 0

        self.transposing = 0.2  # how often an array is not in C order

    def chance(self, probability):
        return self.form.random() < probability

    def dtype(self, kinds="biufc"):
        return self.form.choice([dtype for dtype in DTYPES if dtype.kind in kinds])

    def vary(self, number, spread):
        return number + self.grain * self.fit.randint(0, spread // self.grain)

    def extent(self, about):
        extent = max(round(about * self.form.uniform(0.7, 1.3)), 1)
        if self.chance(0.3):
            extent = 1 << (extent.bit_length() - 1)
        elif self.chance(0.3) and extent > 4:
            extent -= extent % 4
        return self.vary(extent, extent // 3 if extent > 16 else 0)

    def shape(self, size, ranks=(1, 2, 2, 2, 3, 3, 4, 5, 7)):
        """Of about `size` elements, spread unevenly."""
        weights = [self.form.random() ** 1.5 + 0.05 for _ in range(self.form.choice(ranks))]
        return tuple(self.extent(size ** (weight / sum(weights))) for weight in weights)

    def values(self, dtype, count):
        """Whole numbers, so that floats can be exact in any order of operations."""
        if dtype.kind in "iu" and self.chance(0.5):
            return self.data.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, True)
        if dtype.kind == "b":
            return self.data.random(count) < self.form.choice([0.02, 0.5, 0.5, 0.98])
        real, imaginary = self.data.integers(0 if dtype.kind == "u" else -12, 13, (2, count))
        return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)

    def placement(self, shape):
        """Any order of the axes, with steps, reversals and padded lines."""
        axes = list(reversed(range(len(shape))))
        if self.chance(self.transposing):
            self.form.shuffle(axes)
        dense = self.chance(0.4)
        offset = GUARD + self.vary(self.form.choice([0, 0, 0, 1, 2, 3, 4, 7]), 48)
        strides, reach, steps = [0] * len(shape), 1, [1] * 8 + [-1, -1, 2, -3]
        for axis in axes:
            step = 1 if dense else self.form.choice(steps)
            steps = steps if abs(step) == 1 else [1, 1, -1]
            strides[axis] = step * reach
            offset += max(-strides[axis], 0) * max(shape[axis] - 1, 0)
            reach *= abs(step) * max(shape[axis], 1)
            if not dense and self.chance(0.5):
                reach += self.vary(self.form.choice([1, 2, 3, 4, 16]), 16 if reach > 16 else 0)
        return Placement(shape, strides, offset, reach + 3 * GUARD)

    def note(self, text, value):
        name = f"t{len(self.lines)}"
        self.lines.append(f"{name} = {text}  # {value.dtype} {value.shape}")
        return name

    def buffer(self, value):
        return Term(self.note("buffer", value), self.library.upload(value), value)

    def placed(self, buffer, at):
        value = at.view_of(buffer.value)
        handle = self.library.as_strided(buffer.handle, at.shape, at.strides, c_int64(at.offset))
        text = f"{buffer.name} from {at.offset} with strides {at.strides}"
        return Term(self.note(text, value), handle, value)

    def output(self, shape, dtype):
        at = self.out_placement = self.placement(shape)
        self.shared = self.buffer(self.values(dtype, at.room * (3 if self.sharing else 1)))
        return self.placed(self.shared, at)

    def array(self, shape, dtype=None):
        at = self.placement(shape)
        if self.chance(self.sharing) and dtype in (None, self.shared.dtype):
            out = self.out_placement
            if shape == out.shape and self.chance(0.7):
                shift = self.form.choice([0, 0, 1, -1, 16])
                at = Placement(shape, out.strides, out.offset + shift, out.room)
            if at.room <= self.shared.value.size:
                return self.placed(self.shared, at)
        dtype = self.dtype() if dtype is None else dtype
        return self.placed(self.buffer(self.values(dtype, at.room)), at)

    def indices(self, shape, extent):
        dtype = self.dtype("iu")
        limits, at = np.iinfo(dtype), self.placement(shape)
        low, high = max(-extent, limits.min), min(extent - 1, limits.max)
        return self.placed(self.buffer(self.data.integers(low, high, at.room, dtype, True)), at)

    def view(self, function, term, value, *arguments):
        handle = getattr(self.library, function)(term.handle, *arguments)
        text = f"{function}({', '.join([term.name, *map(str, arguments)])})"
        return Term(self.note(text, value), handle, np.asarray(value))

    def operation(self, text, value, make):
        value = np.asarray(value)
        return Term(self.note(text, value), make(LAZY), value, make)


def size_of(shape):
    return math.prod(max(extent, 1) for extent in shape)


def replaced(shape, axis, *extents):
    return (*shape[:axis], *extents, *shape[axis + 1 :])
