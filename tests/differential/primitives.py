"""More random operations, in the manner of operations.py: sorts, products, searches and counts."""

from ctypes import c_int64

import numpy as np
import oracle
from case import replaced
from library import NULL, HistogramOptions, SortOptions, options
from operations import apply, astype, bounded
from views import broadcast_source


def call(case, name, value, *arguments):
    """The arguments are terms, and whatever the library takes as it is."""
    given = [getattr(x, "handle", x) for x in arguments]
    text = f"{name}({', '.join(getattr(x, 'name', None) or repr(x) for x in arguments)})"
    return case.operation(text, value, lambda out: getattr(case.library, name)(out, *given))


def real(case, term):
    return apply(case, "real", term) if term.dtype.kind == "c" else term


def sorting(case, shape, inner, axis=None, length=20):
    if not shape:
        return inner(shape)
    axis = case.form.randrange(len(shape)) if axis is None else axis
    count, reverse, indices = shape[axis], case.chance(0.5), case.chance(0.5)
    is_top = case.chance(0.3 if count > 5 else 0.7)
    term = inner(replaced(shape, axis, count + case.extent(length) if is_top else count))
    order = oracle.argsort(term.value, axis, reverse != is_top).take(range(count), axis)
    value = order if indices else np.take_along_axis(term.value, order, axis)
    name, chosen = "arg" * indices + ("top_k" if is_top else "sort"), (axis,)
    k = [c_int64(count)] if is_top else []
    case.lines.append(f"# along {axis}, {reverse=}")
    return call(case, name, value, term, *k, options(SortOptions, chosen, reverse))


def order_statistic(case, shape, inner, length=9):
    reduced = case.shape(length, (1, 1, 2))
    axes = tuple(case.form.sample(range(len(shape) + len(reduced)), len(reduced)))
    whole = list(shape)
    for axis, extent in sorted(zip(axes, reduced, strict=True)):
        whole.insert(axis, extent)
    term = bounded(case, inner(tuple(whole)), 100)
    if term.value.size == 0:
        return inner(shape)
    dtype = term.dtype if term.dtype.kind in "fc" else np.dtype("f8")
    value = np.median(oracle.widened(term.value.astype(dtype)), axes).astype(dtype)
    return call(case, "median", value, term, axes)


def product(case, shape, inner, depth=6):
    if len(shape) < 2:
        names, axis = ("vecdot", np.vecdot), [-1]
        shapes = (*shape, depth), (*broadcast_source(case, shape), depth)
    else:
        names, axis = ("matmul", np.matmul), []
        batches = case.form.sample([shape[:-2], broadcast_source(case, shape[:-2])], 2)
        shapes = (*batches[0], shape[-2], depth), (*batches[1], depth, shape[-1])
    a, b = (inner(wanted) for wanted in shapes)
    if case.chance(0.6):
        b = astype(case, b, a.dtype)
    dtype = np.result_type(a.dtype, b.dtype)
    if dtype.kind in "fc":
        a, b = bounded(case, a, 20), bounded(case, b, 20)
    value = names[1](*(oracle.widened(x.value.astype(dtype)) for x in (a, b)))
    return call(case, names[0], np.asarray(value).astype(dtype), a, b, *axis)


def search(case, shape, inner):
    values, table = inner(shape), inner((case.form.choice([0, 1, 2, 7, 100, 4096]),))
    table = call(case, "sort", np.sort(table.value), table, NULL)
    side = case.form.randint(0, 1)
    value = np.searchsorted(table.value, values.value, ["left", "right"][side])
    return call(case, "searchsorted", value, table, values, side)


def counts(case, shape, inner):
    bins = int(np.prod(shape))
    if not 0 < bins < 1 << 15:
        return inner(shape)
    data = bounded(case, real(case, inner(case.shape(case.form.choice([30, 9000])))), 100)
    weights = bounded(case, inner(data.value.shape), 12) if case.chance(0.5) else None
    data = astype(case, data, case.form.choice([np.dtype("f4"), np.dtype("f8"), np.dtype("i2")]))
    low, high = case.form.choice([(-12.0, 12.0), (-3.5, 20.0), (0.0, 7.0)])
    wide = weights and oracle.widened(weights.value)
    if weights and weights.dtype.kind in "biu":
        weights = astype(case, weights, np.dtype("i4"))
        wide = weights.value
    value = np.histogram(data.value, bins, (low, high), weights=wide)[0]
    chosen = options(HistogramOptions, bins, low, high, NULL, weights.handle if weights else NULL)
    case.lines.append(f"# {bins} bins from {low} to {high}, weights {weights and weights.name}")
    term = call(case, "histogram", value.astype(weights.dtype if weights else "i8"), data, chosen)
    return case.view("reshape", term, term.value.reshape(shape), shape)


def repeat(case, shape, inner, axis):
    times = np.gcd(shape[axis], case.form.choice([2, 3, 12])).item()
    term = inner(replaced(shape, axis, shape[axis] // times))
    return call(case, "repeat", np.repeat(term.value, times, axis), term, c_int64(times), axis)


def diff(case, shape, inner, axis):
    order = case.form.randint(0, 3)
    term = inner(replaced(shape, axis, shape[axis] + order))
    return call(case, "diff", np.diff(term.value, order, axis), term, order, axis)


def triangle(case, shape, inner, axis):
    term, name, k = inner(shape), case.form.choice(["tril", "triu"]), case.fit.randint(-3, 3)
    if len(shape) < 2:
        return term
    return call(case, name, getattr(np, name)(term.value, k), term, c_int64(k))


def moved(case, shape, inner, axis):
    source = case.form.randrange(-len(shape), len(shape))
    term = inner(np.moveaxis(np.empty(shape, "?"), axis, source).shape)
    return case.view("moveaxis", term, np.moveaxis(term.value, source, axis), source, axis)


def mirrored(case, shape, inner, axis):
    before = [0] * len(shape)
    before[axis] = max(shape[axis] - case.form.choice([1, 4, shape[axis] * 2 // 3 + 1]), 0) // 2
    term = inner(replaced(shape, axis, shape[axis] - 2 * before[axis]))
    value = np.pad(term.value, list(zip(before, before, strict=True)), "symmetric")
    return call(case, "pad", value, term, before, before, 4)


def taken_in_mode(case, shape, inner, axis):
    extent, mode = case.extent(9), case.form.randint(1, 2)
    term, indices = inner(replaced(shape, axis, extent)), case.indices((shape[axis],), 100)
    value = np.take(term.value, indices.value.astype("i8"), axis, mode=["", "wrap", "clip"][mode])
    return call(case, "take_with_mode", value, term, indices, axis, mode)


def taken_along(case, shape, inner, axis):
    extent = case.extent(9)
    term = inner(replaced(shape, axis, extent))
    lines = tuple(n if k == axis or case.chance(0.7) else 1 for k, n in enumerate(shape))
    indices = case.indices(lines, extent)
    value = np.take_along_axis(term.value, indices.value.astype("i8"), axis)
    return call(case, "take_along_axis", value, term, indices, axis)


def rearrangement(case, shape, inner):
    if not shape:
        return inner(shape)
    makers = [repeat, diff, triangle, moved, mirrored, taken_in_mode, taken_along]
    return case.form.choice(makers)(case, shape, inner, case.form.randrange(len(shape)))
