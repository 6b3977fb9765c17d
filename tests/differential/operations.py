"""Random operations, which work backwards from the wanted shape as the views do. Their results are
exact, so that any chain of them can be compared exactly; test_elementwise.py has the others."""

import math

import numpy as np
import oracle
from case import Term, replaced, size_of
from library import AccumulateOptions, ReduceOptions, operand, operands, options
from views import broadcast_source

EXACT_IN_F32 = 2**24

# The kinds of promoted operands that each takes here.
UNARY = {"negative": "iufc", "abs": "iuf", "conj": "c", "sign": "if", "bitwise_invert": "biu"}
BINARY = {
    **dict.fromkeys(["add", "multiply", "maximum", "minimum", "less", "not_equal"], "biufc"),
    **dict.fromkeys(["floor_divide", "remainder"], "iu"),
    "subtract": "iufc",
    "bitwise_xor": "biu",
}


def apply(case, name, *inputs):
    """The inputs are terms and numbers."""
    values = [x.value if isinstance(x, Term) else x for x in inputs]
    given = [operand(x.handle if isinstance(x, Term) else x) for x in inputs]
    given = given if len(inputs) > 1 else [inputs[0].handle]
    text = f"{name}({', '.join(x.name if isinstance(x, Term) else repr(x) for x in inputs)})"
    function = getattr(case.library, name)
    return case.operation(text, getattr(np, name)(*values), lambda out: function(out, *given))


def astype(case, term, dtype):
    if not oracle.can_assign(term.dtype, dtype):
        term = apply(case, "real", term)
    return case.operation(
        f"astype({term.name})",
        oracle.cast(term.value, dtype),
        lambda out: case.library.astype(out, term.handle, dtype),
    )


def bounded(case, term, bound):
    """The term, or one of its dtype that is made from it, with no magnitude above `bound`."""
    if np.all(np.abs(term.value.astype("c16")) <= bound):
        return term
    return astype(case, apply(case, "remainder", astype(case, term, np.dtype("i1")), 3), term.dtype)


def unary(case, shape, inner):
    term = inner(shape)
    names = [name for name, kinds in UNARY.items() if term.dtype.kind in kinds]
    return apply(case, case.form.choice(names), term)


def cast(case, shape, inner):
    return astype(case, inner(shape), case.dtype("iiufffc"))


def binary(case, shape, inner):
    terms = [inner(shape), inner(broadcast_source(case, shape) if case.chance(0.3) else shape)]
    case.form.shuffle(terms)
    kind = np.result_type(*(term.dtype for term in terms)).kind
    names = [name for name, kinds in BINARY.items() if kind in kinds]
    name = case.form.choice(names + ["add"] * 6)
    if name == "multiply" and kind in "fc":
        terms = [bounded(case, term, 30) for term in terms]
    return apply(case, name, *terms)


def with_number(case, shape, inner):
    kind = case.form.choice([int, int, float, complex, case.dtype("iufc").type])
    return apply(case, "add", inner(shape), kind(case.fit.randint(1, 9)))


def reused(case, shape, inner):
    """One node, at two positions."""
    term = inner(shape)
    axes = tuple(axis for axis in range(len(shape)) if case.chance(0.5))
    return apply(case, "add", term, case.view("flip", term, np.flip(term.value, axes), axes))


def where(case, shape, inner):
    condition = case.array(broadcast_source(case, shape), np.dtype("?"))
    return apply(case, "where", condition, inner(shape), inner(shape))


def combinable(case, name, term, count):
    """Values whose sum or product does not depend on the order, and does not collapse to 0."""
    if name == "prod" and term.dtype.kind in "iu":
        return apply(case, "bitwise_or", term, 1)
    if name == "prod" and term.dtype.kind in "fc":
        one = term.dtype.type(1j if term.dtype.kind == "c" else -1)
        return apply(case, "where", apply(case, "less", term, 2), one, term.dtype.type(1))
    if name in ("mean", "var", "std"):
        return bounded(case, term, 100)
    if name == "sum" and term.dtype.kind in "fc":
        return bounded(case, term, EXACT_IN_F32 / max(count, 1))
    return term


def accumulator(case, name, term):
    """Sometimes a dtype to ask for, in which the result is still exact."""
    if name not in ("sum", "prod") or case.chance(0.7):
        return None
    return case.dtype({"f": "fc", "c": "c"}.get(term.dtype.kind, "iu"))


def reduction(case, shape, inner, reduced=None, inexact=False):
    if reduced is None:
        reduced = case.shape(case.form.choice([2, 5, 20]), (1, 1, 2))
    names = ["sum"] * 4 + ["prod", "any", "all", "count_nonzero"]
    names += [] if 0 in reduced else ["min", "max", "argmin", "argmax"] * 2
    name = case.form.choice(names + (["mean", "var", "std"] * 2 if inexact else []))

    axes = tuple(case.form.sample(range(len(shape) + len(reduced)), len(reduced)))
    whole = list(shape)
    for axis, extent in sorted(zip(axes, reduced, strict=True)):
        whole.insert(axis, extent)
    term = combinable(case, name, inner(tuple(whole)), math.prod(reduced))

    dtype, keepdims = accumulator(case, name, term), case.chance(0.2) and not inexact
    correction = case.form.randint(0, 1) if name in ("var", "std") else 0
    chosen = options(ReduceOptions, axes, keepdims, dtype, correction)
    result = case.operation(
        f"{name}({term.name}, {axes}, {keepdims=}, {correction=})",
        oracle.reduce(name, term.value, axes, keepdims, dtype, correction),
        lambda out: case.library.reduce(out, oracle.REDUCTIONS.index(name), term.handle, chosen),
    )
    if name in ("mean", "var", "std"):
        result.tolerance = 8 * np.finfo(result.dtype).eps * (np.abs(result.value) + 1)
    return case.view("squeeze", result, result.value.squeeze(axes), axes) if keepdims else result


def scan(case, shape, inner):
    if not shape:
        return inner(shape)
    name, axis = case.form.choice(["sum", "sum", "prod"]), case.form.randrange(len(shape))
    if case.chance(0.5):
        axis = int(np.argmax(shape))
    term = combinable(case, name, inner(shape), shape[axis])
    dtype = accumulator(case, name, term)
    chosen = options(AccumulateOptions, axis, dtype)
    return case.operation(
        f"cumulative_{name}({term.name}, {axis})",
        oracle.accumulate(name, term.value, axis, dtype),
        lambda out: case.library.accumulate(
            out, oracle.REDUCTIONS.index(name), term.handle, chosen
        ),
    )


def join(case, shape, inner):
    axis = case.form.randrange(len(shape))
    extent = shape[axis]
    if 0 < extent <= 4:
        name, function = "stack", np.stack
        terms = [inner(replaced(shape, axis)) for _ in range(extent)]
    else:
        name, function = "concat", np.concatenate
        first = min(case.form.choice([0, 1, 3, 16, 32]), extent)
        terms = [inner(replaced(shape, axis, length)) for length in (first, extent - first)]
    given = operands([term.handle for term in terms])
    return case.operation(
        f"{name}({[term.name for term in terms]}, {axis})",
        function([term.value for term in terms], axis),
        lambda out: getattr(case.library, name)(out, given, axis),
    )


def tile(case, shape, inner):
    repeats = [math.gcd(extent, case.form.choice([1, 2, 6])) for extent in shape]
    term = inner(tuple(extent // count for extent, count in zip(shape, repeats, strict=True)))
    return case.operation(
        f"tile({term.name}, {repeats})",
        np.tile(term.value, repeats),
        lambda out: case.library.tile(out, term.handle, repeats),
    )


def roll(case, shape, inner):
    axes = case.form.sample(range(len(shape)), case.form.randint(1, min(len(shape), 2)))
    shifts = [case.form.randint(-40, 40) for _ in axes]
    term = inner(shape)
    return case.operation(
        f"roll({term.name}, {shifts}, {axes})",
        np.roll(term.value, shifts, axes),
        lambda out: case.library.roll(out, term.handle, shifts, axes),
    )


def pad(case, shape, inner):
    modes = ["constant", "edge", "wrap", "reflect"]
    mode, widths = case.form.choice(modes), []
    for extent in shape:
        before = min(case.form.choice([0, 0, 1, 5]), max(extent - 1, 0))
        widths.append((before, min(case.form.choice([0, 0, 2, 9]), max(extent - 1 - before, 0))))
    term = inner(tuple(extent - sum(pair) for extent, pair in zip(shape, widths, strict=True)))
    return case.operation(
        f"pad({term.name}, {widths}, {mode})",
        np.pad(term.value, widths, mode),
        lambda out: case.library.pad(
            out, term.handle, *zip(*widths, strict=True), modes.index(mode)
        ),
    )


def take(case, shape, inner):
    first = case.form.randint(0, len(shape))
    end = min(first + case.form.choice([0, 1, 1, 1, 2]), len(shape))
    extent = case.extent(size_of(shape[first:end]) + 1)
    term = inner((*shape[:first], extent, *shape[end:]))
    indices = case.indices(shape[first:end], extent)
    return case.operation(
        f"take({term.name}, {indices.name}, {first})",
        np.take(term.value, indices.value.astype("i8"), first),
        lambda out: case.library.take(out, term.handle, indices.handle, first),
    )


def elementwise(case, shape, inner):
    choices = [unary, cast, binary, binary, binary, with_number, reused, where]
    return case.form.choice(choices)(case, shape, inner)


def move(case, shape, inner):
    choices = [join, join, tile, roll, pad, pad, take] if shape else [take]
    return case.form.choice(choices)(case, shape, inner)
