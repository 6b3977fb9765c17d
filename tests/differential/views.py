"""Random views. Each works backwards: it asks `inner` for the shape that gives the wanted one."""

import math
from ctypes import c_int64

import numpy as np
from case import replaced


def sliced(case, shape, inner):
    larger, items, steps = [], [], [1, 1, 1, -1, 2, -2, 3]
    for extent in shape:
        step = case.form.choice(steps)
        steps = steps if abs(step) == 1 else [1, 1, -1]
        before, after = (case.form.choice([0, 0, 1, 3][: extent + 2]) for _ in range(2))
        span = max(extent - 1, 0) * abs(step) + (extent > 0)
        larger.append(before + span + after)
        if step > 0 or extent == 0:
            items.append(slice(before, before + span, abs(step)))
        else:
            items.append(slice(-after - 1, before - 1 if before else None, step))
    if case.chance(0.3):
        axis = case.form.randint(0, len(shape))
        larger.insert(axis, 2)
        items.insert(axis, case.form.randint(-2, 1))
    texts = [
        f"{item.start}:{item.stop}:{item.step}" if isinstance(item, slice) else str(item)
        for item in items
    ]
    term = inner(tuple(larger))
    text = ", ".join([*texts, "..."]).replace("None", "")
    return case.view("slice", term, term.value[(*items, ...)], text)


def permuted(case, shape, inner):
    axes = case.form.sample(range(len(shape)), len(shape))
    term = inner(tuple(shape[axes.index(axis)] for axis in range(len(shape))))
    return case.view("permute", term, term.value.transpose(axes), axes)


def flipped(case, shape, inner):
    axes = tuple(axis for axis in range(len(shape)) if case.chance(0.5))
    term = inner(shape)
    return case.view("flip", term, np.flip(term.value, axes), axes)


def broadcast_source(case, shape):
    smaller = tuple(1 if case.chance(0.4) else extent for extent in shape)
    return smaller[case.form.choice([0, 0, 1, len(shape)]) :]


def broadcast(case, shape, inner):
    term = inner(broadcast_source(case, shape))
    return case.view("broadcast_to", term, np.broadcast_to(term.value, shape), shape)


def reshaped(case, shape, inner):
    """From a recipe, which takes any shape."""
    other = list(shape)
    case.form.shuffle(other)
    if case.chance(0.6):
        other[:2] = [math.prod(other[:2])]
    if other and other[-1] % 2 == 0 and case.chance(0.5):
        other[-1:] = case.form.sample([2, other[-1] // 2], 2)
    term = inner(tuple(other))
    recipe = case.operation(
        f"astype({term.name})",
        term.value,
        lambda out: case.library.astype(out, term.handle, term.dtype),
    )
    return case.view("reshape", recipe, term.value.reshape(shape), shape)


def windows(case, shape, inner):
    if len(shape) < 2 or 0 in shape:
        return inner(shape)
    axis, length = case.form.randrange(len(shape) - 1), shape[-1]
    hop = max(case.form.choice([1, length // 2, length, length + 1]), 1)
    term = inner(replaced(shape[:-1], axis, (shape[axis] - 1) * hop + length))
    value = np.lib.stride_tricks.sliding_window_view(term.value, length, axis)
    value = value[(slice(None),) * axis + (slice(None, None, hop),)]
    return case.view("windows", term, value, axis, c_int64(length), c_int64(hop))


def diagonal(case, shape, inner):
    if not shape or shape[-1] > 12:
        return inner(shape)
    offset, length = case.form.randint(-1, 1), shape[-1]
    term = inner((length + max(-offset, 0), *shape[:-1], length + max(offset, 0)))
    value = np.diagonal(term.value, offset, 0, -1)
    return case.view("diagonal", term, value, c_int64(offset), 0, -1)


def part(case, shape, inner):
    term, name = inner(shape), case.form.choice(["real", "imag"])
    if term.dtype.kind != "c":
        return term
    return case.view(f"{name}_view", term, getattr(term.value, name))


VIEWS = [sliced, sliced, permuted, permuted, flipped, broadcast, reshaped, reshaped]
VIEWS += [windows, diagonal, part]


def view(case, shape, inner):
    return case.form.choice(VIEWS)(case, shape, inner)
