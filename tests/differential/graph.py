"""Recipes that round, written once for the library and for NumPy.

A node's `value` is NumPy's, in double. Its `samples` are that computation again, with a random
error at each step of the size that the step may round by. Their spread gives each element its
tolerance, which so follows the recipe's own conditioning. Where rounding could change a result
altogether, as at a near tie in argmax, the samples are NaN, and what follows from them is not
checked. Nothing is computed until it is asked for, so a plan costs no arithmetic.
"""

import math
import random
from collections.abc import Callable
from ctypes import c_int64, c_void_p
from dataclasses import dataclass
from functools import cached_property, partialmethod

import numpy as np
import oracle
from case import GUARD, Case, Placement
from library import (
    LAZY,
    ConvolveOptions,
    FftOptions,
    ReduceOptions,
    operand,
    operands,
    options,
)

SAMPLES = 6
MARGIN = 6  # a tolerance, in the samples' spreads

NORMS = ("backward", "ortho", "forward")
PAD_MODES = ("constant", "edge", "wrap", "reflect")
CONVOLVE_MODES = ("full", "same", "valid")
COMMUTATIVE = ("add", "multiply", "maximum", "minimum", "hypot")
EXACT = ("negative", "conj", "real", "imag", "maximum", "minimum", "greater", "where")

# The operations that NumPy lacks, or that must pass a NaN on.
ELEMENTWISE = {
    "abs2": lambda x: np.abs(x) ** 2,
    "cis": lambda x: np.exp(1j * x),
    "complex": lambda x, y: x + 1j * y,
    "where": lambda condition, x, y: np.where(condition != 0, x, y) + 0 * condition,
}


def rms(array):
    known = np.abs(array[np.isfinite(array)])
    return math.sqrt(np.mean(known**2)) if known.size else 0.0


def doubles(array):
    return np.asarray(array, "c16" if np.iscomplexobj(array) else "f8")


@dataclass(eq=False)
class Buffer:
    """A flat array on the device, with room for one view and its guards."""

    name: str
    handle: c_void_p
    dtype: np.dtype
    at: Placement
    fill: Callable

    @cached_property
    def value(self):
        return self.fill()


@dataclass(eq=False)
class Node:
    graph: "Graph"
    name: str
    handle: c_void_p
    dtype: np.dtype
    shape: tuple
    inputs: tuple
    function: Callable  # of the inputs' values
    rounding: Callable | None = None  # of its value and theirs: its error, in epsilons
    doubt: Callable | None = None  # which of its elements rounding could change altogether
    make: Callable | None = None  # does its operation again, into an `out`
    buffer: Buffer | None = None  # of an input

    @property
    def is_complex(self):
        return self.dtype.kind == "c"

    @cached_property
    def value(self):
        value = doubles(self.function(*(x.value for x in self.inputs)))
        assert value.shape == self.shape, f"{self.name} should have shape {value.shape}"
        return value

    @cached_property
    def samples(self):
        noise = np.random.default_rng(int(self.name[1:]))
        samples = [
            doubles(self.function(*(x.samples[k] for x in self.inputs))) for k in range(SAMPLES)
        ]
        if self.rounding and self.dtype.kind in "fc":
            epsilon = float(np.finfo(self.dtype).eps)
            size = epsilon * self.rounding(self.value, *(x.value for x in self.inputs))
            for k, sample in enumerate(samples):
                real, imaginary = noise.standard_normal((2, *self.shape))
                bias = epsilon * noise.standard_normal() / 2  # what does not average out in a sum
                error = size * (real + 1j * imaginary if self.is_complex else real)
                samples[k] = sample * (1 + bias) + error
        if self.doubt:
            doubtful = self.doubt()
            samples = [np.where(doubtful, np.nan, sample) for sample in samples]
        return samples

    @cached_property
    def tolerance(self):
        spread = np.asarray(np.max([np.abs(x - self.value) for x in self.samples], 0))
        return np.where(np.isnan(spread), np.inf, MARGIN * (spread + rms(spread)))

    def _binary(self, name, other):
        return self.graph.map(name, self, other)

    __add__ = __radd__ = partialmethod(_binary, "add")
    __mul__ = __rmul__ = partialmethod(_binary, "multiply")
    __sub__ = partialmethod(_binary, "subtract")
    __truediv__ = partialmethod(_binary, "divide")

    def __getitem__(self, items):
        items = items if isinstance(items, tuple) else (items,)
        text = ", ".join(map(subscript, items))
        return self.graph.view("slice", self, lambda x: x[items], text)

    def __repr__(self):
        return self.name


def subscript(item):
    if isinstance(item, slice):
        return f"{item.start}:{item.stop}:{item.step}".replace("None", "").removesuffix(":")
    return "..." if item is ... else str(item)


def along(axis, item):
    return (*[slice(None)] * axis, item)


def relative(result, *_):
    return np.abs(result)


def of_a_transform(result, *_):
    """The errors of a large bin fall on a few others."""
    return 1.5 * rms(result) + np.abs(result).max(initial=0) / 8


def reduced(name, x, axes, keepdims, correction):
    if name.startswith("arg"):
        return oracle.find(name, x, axes, keepdims)
    extra = {"ddof": correction} if correction else {}
    result = getattr(np, name)(x, axis=axes, keepdims=keepdims, **extra)
    return result + 0 * np.sum(x.real, axes, keepdims=keepdims)


def rounding_of_reduction(name, axes, keepdims):
    def rounding(result, x):
        count = math.prod(x.shape[axis] for axis in axes)
        total = np.sum(np.abs(x), axes, keepdims=keepdims)
        if name == "prod":
            return np.abs(result) * math.sqrt(count)
        if name == "var":
            return 2 * result + np.sqrt(result) * total / count
        return total if name == "sum" else np.abs(result) + total / count

    return rounding if name in ("sum", "prod", "mean", "var", "std") else None


def near_ties(name, x, axes, keepdims):
    ranked = x.value.real if name.endswith("max") else -x.value.real
    best = np.max(ranked - x.tolerance, axes, keepdims=True)
    return np.sum(ranked + x.tolerance > best, axes, keepdims=keepdims) > 1


def convolved(a, b, axis, mode):
    n, m = a.shape[axis], b.shape[axis]
    spectra = [np.fft.fft(x, n + m - 1, axis) for x in (a, b)]
    full = np.fft.ifft(spectra[0] * spectra[1], axis=axis)
    first = {"full": 0, "same": (m - 1) // 2, "valid": min(n, m) - 1}[mode]
    count = {"full": n + m - 1, "same": n, "valid": abs(n - m) + 1}[mode]
    kept = full[along(axis, slice(first, first + count))]
    return kept if np.iscomplexobj(a) or np.iscomplexobj(b) else kept.real


def dense(shape):
    strides = [math.prod(max(n, 1) for n in shape[axis + 1 :]) for axis in range(len(shape))]
    return Placement(shape, strides, GUARD, math.prod(shape) + 2 * GUARD)


class Graph(Case):
    """Makes nodes. `graph.exp(x)` is ga_exp, and so for every elementwise operation. `swapping` is
    how often the library gets a commutative operation's operands in the other order."""

    def __init__(self, library, name, on_device, swapping=0):
        super().__init__(library, name, 0, on_device)
        self.swapping, self.order = swapping, random.Random(name)
        self.scattering = 0  # how often an array is not simply dense
        self.buffers, self.inputs = [], []
        self.transforms = 0  # of one axis each
        self.longest = 0  # of those

    def node(self, text, handle, inputs, function, **rest):
        extents = self.library.c.ga_shape(handle)
        dtype, shape = self.library.dtype_of(handle), tuple(extents.v[: extents.n])
        name = f"v{len(self.lines)}"
        self.lines.append(f"{name} = {text}  # {dtype} {shape}")
        return Node(self, name, handle, dtype, shape, tuple(inputs), function, **rest)

    def call(self, text, make, inputs, function, **rest):
        return self.node(text, make(LAZY), inputs, function, make=make, **rest)

    # ---- Memory ----

    def allocate(self, dtype, shape, within=None):
        """Of random numbers: normal ones, or integers `within` two bounds."""
        at = self.placement(shape) if self.chance(self.scattering) else dense(shape)
        seed = self.form.getrandbits(64)

        def fill():
            data = np.random.default_rng(seed)
            if dtype.kind in "biu":
                usual = {"b": (0, 2), "i": (-20, 21), "u": (0, 41)}[dtype.kind]
                return data.integers(*(within or usual), at.room).astype(dtype)
            if dtype.kind == "c":
                return data.standard_normal(2 * at.room).view("c16").astype(dtype)
            return data.standard_normal(at.room).astype(dtype)

        buffer = Buffer(f"b{len(self.buffers)}", None, dtype, at, fill)
        if self.on_device:
            buffer.handle = self.library.upload(buffer.value)
        else:
            buffer.handle = self.library.empty(self.library.queue, dtype, (at.room,))
        self.buffers.append(buffer)
        return buffer

    def view_in(self, buffer, at):
        handle = self.library.as_strided(buffer.handle, at.shape, at.strides, c_int64(at.offset))
        return handle, f"{buffer.name} from {at.offset} with strides {at.strides}"

    def input(self, dtype, *shape, within=None):
        buffer = self.allocate(np.dtype(dtype), shape, within)
        handle, text = self.view_in(buffer, buffer.at)
        x = self.node(text, handle, (), lambda: buffer.at.view_of(buffer.value), buffer=buffer)
        self.inputs.append(x)
        return x

    # ---- Views ----

    def view(self, name, x, function, *arguments):
        handle = getattr(self.library, name)(x.handle, *arguments)
        return self.node(f"{name}{(x, *arguments)}", handle, [x], function)

    def flip(self, x, *axes):
        return self.view("flip", x, lambda x: np.flip(x, axes), axes)

    def permute(self, x, *axes):
        return self.view("permute", x, lambda x: x.transpose(axes), axes)

    def reshape(self, x, *shape):
        return self.view("reshape", x, lambda x: x.reshape(shape), shape)

    def windows(self, x, axis, length, hop):
        def framed(x):
            every = np.lib.stride_tricks.sliding_window_view(x, length, axis)
            return every[along(axis, slice(None, None, hop))]

        return self.view("windows", x, framed, axis, c_int64(length), c_int64(hop))

    def as_complex(self, x):
        dtype = np.result_type(x.dtype, "c8")
        return self.view("reinterpret", x, lambda x: x[..., ::2] + 1j * x[..., 1::2], dtype)

    # ---- Elementwise operations ----

    def map(self, name, *arguments):
        given = [x.handle if isinstance(x, Node) else x for x in arguments]
        if name in COMMUTATIVE and self.order.random() < self.swapping:
            given.reverse()
        given = [operand(x) for x in given] if len(given) > 1 else given

        def function(*values):
            values = iter(values)
            compute = ELEMENTWISE.get(name) or getattr(np, name)
            return compute(*(next(values) if isinstance(x, Node) else x for x in arguments))

        return self.call(
            f"{name}({', '.join(map(repr, arguments))})",
            lambda out: getattr(self.library, name)(out, *given),
            [x for x in arguments if isinstance(x, Node)],
            function,
            rounding=None if name in EXACT else relative,
        )

    def __getattr__(self, name):
        return lambda *arguments: self.map(name, *arguments)

    def exceeds(self, x, limit):
        result = self.map("greater", x, limit)
        result.doubt = lambda: np.abs(x.value - limit) < x.tolerance
        return result

    def astype(self, x, dtype):
        """To a float or a complex dtype."""
        dtype = np.dtype(dtype)
        return self.call(
            f"astype({x})",
            lambda out: self.library.astype(out, x.handle, dtype),
            [x],
            lambda x: x + 0j if dtype.kind == "c" else x,
            rounding=None if x.dtype.kind in "biu" or np.can_cast(x.dtype, dtype) else relative,
        )

    # ---- Cores ----

    def transform(self, name, x, axes=(-1,), n=None, norm="backward"):
        chosen = options(FftOptions, axes, n or (), NORMS.index(norm))
        result = self.call(
            f"{name}({x}, {axes}, {n=}, {norm})",
            lambda out: getattr(self.library, name)(out, x.handle, chosen),
            [x],
            lambda x: getattr(np.fft, name + "n")(x, n, axes, norm),
            rounding=of_a_transform,
        )
        self.transforms += len(axes)
        self.longest = max(self.longest, *(y.shape[k] for y in (x, result) for k in axes))
        return result

    fft = partialmethod(transform, "fft")
    ifft = partialmethod(transform, "ifft")
    rfft = partialmethod(transform, "rfft")
    irfft = partialmethod(transform, "irfft")

    def convolve(self, a, b, axis, mode="full"):
        by_fft = 2
        chosen = options(ConvolveOptions, CONVOLVE_MODES.index(mode), (axis,), by_fft)
        self.transforms += 3
        self.longest = max(self.longest, a.shape[axis] + b.shape[axis])
        return self.call(
            f"convolve({a}, {b}, {axis}, {mode})",
            lambda out: self.library.convolve(out, a.handle, b.handle, chosen),
            [a, b],
            lambda a, b: convolved(a, b, axis, mode),
            rounding=lambda _, a, b: 2 * of_a_transform(convolved(a, b, axis, "full")),
        )

    def reduce(self, name, x, *axes, keepdims=False, correction=0):
        """`any`, `all` and `count_nonzero` are for bools."""
        axes = tuple(axis % len(x.shape) for axis in axes)
        chosen = options(ReduceOptions, axes, keepdims, None, correction)
        has_ties = name.startswith("arg") or (name in ("min", "max") and x.is_complex)
        return self.call(
            f"{name}({x}, {axes}, {keepdims=}, {correction=})",
            lambda out: self.library.reduce(out, oracle.REDUCTIONS.index(name), x.handle, chosen),
            [x],
            lambda x: reduced(name, x, axes, keepdims, correction),
            rounding=rounding_of_reduction(name, axes, keepdims),
            doubt=(lambda: near_ties(name, x, axes, keepdims)) if has_ties else None,
        )

    def of_rows(self, name, x):
        """A reduction of the last axis that broadcasts back."""
        return self.reduce(name, x, -1, keepdims=True)

    def scan(self, name, x, axis=-1):
        def rounding(result, x):
            if name == "sum":
                return np.cumsum(np.abs(x), axis)
            return np.abs(result) * math.sqrt(x.shape[axis])

        return self.call(
            f"cumulative_{name}({x}, {axis})",
            lambda out: getattr(self.library, f"cumulative_{name}")(out, x.handle, axis),
            [x],
            lambda x: getattr(np, f"cum{name}")(x, axis),
            rounding=rounding,
        )

    # ---- Moves ----

    def move(self, name, x, function, *arguments):
        return self.call(
            f"{name}{(x, *arguments)}",
            lambda out: getattr(self.library, name)(out, x.handle, *arguments),
            [x],
            function,
        )

    def roll(self, x, shift, axis=-1):
        return self.move("roll", x, lambda x: np.roll(x, shift, axis), (shift,), (axis,))

    def fftshift(self, x, *axes):
        return self.move("fftshift", x, lambda x: np.fft.fftshift(x, axes), axes)

    def ifftshift(self, x, *axes):
        return self.move("ifftshift", x, lambda x: np.fft.ifftshift(x, axes), axes)

    def pad(self, x, before, after, mode="constant", axis=-1):
        widths = [(0, 0)] * len(x.shape)
        widths[axis] = before, after
        ends = zip(*widths, strict=True)
        return self.move("pad", x, lambda x: np.pad(x, widths, mode), *ends, PAD_MODES.index(mode))

    def take(self, x, count, axis=-1, dtype="i4"):
        """At `count` random places."""
        indices = self.input(dtype, count, within=(-x.shape[axis], x.shape[axis]))
        return self.call(
            f"take({x}, {indices}, {axis})",
            lambda out: self.library.take(out, x.handle, indices.handle, axis),
            [x, indices],
            lambda x, indices: np.take(x, indices.astype(int), axis),
        )

    def join(self, name, parts, axis=-1):
        given = operands([x.handle for x in parts])
        return self.call(
            f"{name}({parts}, {axis})",
            lambda out: getattr(self.library, name)(out, given, axis),
            parts,
            lambda *parts: getattr(np, name)(parts, axis),
        )

    concat = partialmethod(join, "concat")
    stack = partialmethod(join, "stack")
