"""The families of cases. Each aims at one part of the engine, and leaves the rest to chance."""

import numpy as np
import oracle
from case import size_of
from library import NEW, operand
from operations import astype, bounded, elementwise, move, reduction, scan
from primitives import counts, order_statistic, product, rearrangement, search, sorting
from views import broadcast_source, view

FUSED = (elementwise, elementwise, view)
ANY = (*FUSED, view, move, reduction, scan)
LARGEST = 1 << 19  # elements, past which a term grows no further


def nested(case, *levels):
    """Makes terms from one of the makers of each level, the outermost first."""

    def make(shape):
        if not levels or size_of(shape) > LARGEST:
            return case.array(shape)
        return case.form.choice(levels[0])(case, shape, nested(case, *levels[1:]))

    return make


def any_shape(case):
    if case.chance(0.06):
        return ()
    if case.chance(0.06):
        return tuple(case.form.sample([0, 1, 3, 5], 4))
    if case.chance(0.08):
        return tuple(case.form.choice([1, 1, 2, 2, 3]) for _ in range(12))
    return case.shape(case.form.choice([30, 500, 5000, 20000]))


def check_buffer(case, change, tolerance=0):
    """`change` does to NumPy's view of the output what the library was asked to do. The guards and
    the gaps are compared too."""
    expected = case.shared.value.copy()
    change(case.out_placement.view_of(expected))
    allowed = np.zeros(expected.shape)
    case.out_placement.view_of(allowed)[...] = tolerance
    oracle.assert_same(case.library.download(case.shared.handle), expected, allowed)


def deliver(case, shape, make):
    """Makes a term, and runs it into a guarded view."""
    library = case.library
    out = case.output(shape, case.dtype("iufc")) if case.sharing else None
    term = make(shape)
    if out is None:
        same = np.any(term.tolerance) or case.chance(0.7)
        out = case.output(shape, term.dtype if same else case.dtype("iufc"))
    if not oracle.can_assign(term.dtype, out.dtype):
        term = astype(case, term, out.dtype)
    case.lines.append(f"{out.name}[...] = {term.name}")
    case.plan = library.explain(out.handle, term.handle)

    if not case.on_device:
        library.explain(NEW, term.handle)
        actual = library.download(term.handle, by_reference=True)
        oracle.assert_same(actual, term.value, term.tolerance)
        return
    assert library.dtype_of(term.handle) == term.dtype
    if term.make and term.dtype == out.dtype:
        term.make(out.handle)
    else:
        library.copy(out.handle, operand(term.handle))
    value = oracle.cast(term.value, out.dtype)
    check_buffer(case, lambda target: np.copyto(target, value), term.tolerance)


def copies(case):
    case.transposing = 0.6
    dtype = case.dtype()
    shape = case.shape(case.form.choice([3000, 60000]))
    deliver(case, shape, lambda shape: view(case, shape, lambda shape: case.array(shape, dtype)))


def maps(case):
    deliver(case, any_shape(case), nested(case, [elementwise], FUSED, FUSED, FUSED))


def transposes(case):
    case.transposing = 0.9
    shape = case.shape(case.form.choice([3000, 50000]), (2, 2, 2, 3, 3, 4, 5))
    deliver(case, shape, nested(case, *[FUSED] * case.form.randint(0, 2)))


def reductions(case):
    kept, count = case.form.choice([(1, 200000), (6, 40000), (60, 3000), (900, 70), (9000, 4)])
    shape = case.shape(kept, (1, 1, 2, 3)) if kept > 1 else ()
    reduced = case.shape(count, (1, 1, 2, 3))
    if case.chance(0.1):
        reduced = case.form.choice([(), (0,), (3, 0), (1,)])
    inner = nested(case, *[FUSED] * case.form.randint(0, 2))
    deliver(case, shape, lambda shape: reduction(case, shape, inner, reduced, inexact=True))


def scans(case):
    shape = case.shape(case.form.choice([300, 200000]), (1, 1, 2, 3, 4))
    after, before = ([FUSED] * case.form.randint(0, 1) for _ in range(2))
    deliver(case, shape, nested(case, *after, [scan], *before))


def moves(case):
    deliver(case, any_shape(case), nested(case, [move], (*FUSED, move)))


def mixtures(case):
    deliver(case, any_shape(case), nested(case, ANY, ANY, ANY))


def overlaps(case):
    case.sharing = 0.9
    shape = case.shape(case.form.choice([500, 100000]), (1, 2, 2, 3))
    deliver(case, shape, nested(case, *[ANY] * case.form.randint(0, 2)))


def puts(case):
    case.sharing = case.form.choice([0, 0.9])
    out = case.output(case.shape(case.form.choice([40, 5000])), case.dtype())
    shape = case.shape(case.form.choice([30, 5000]), (0, 1, 1, 2, 3))
    indices = case.indices(shape, out.value.size)
    values = nested(case, FUSED)(case.form.choice([shape, shape, (), (7,), (3, 50)]))
    values = astype(case, values, out.dtype)
    case.lines.append(f"put({out.name}, {indices.name}, {values.name})")
    case.library.put(out.handle, indices.handle, operand(values.handle))
    check_buffer(case, lambda target: np.put(target, indices.value.astype("i8"), values.value))


def sorts(case):
    case.sharing = case.form.choice([0, 0, 0.9])
    lines, length = case.form.choice([(900, 7), (200, 25), (40, 300), (3, 3000), (2, 40000)])
    shape = case.shape(lines, (1, 2)) if case.chance(0.9) else ()
    inner = nested(case, *[FUSED] * case.form.randint(0, 1))
    if case.chance(0.3):
        deliver(case, shape, lambda shape: order_statistic(case, shape, inner, length))
        return
    axis = case.form.randint(0, len(shape))
    shape = (*shape[:axis], case.form.choice([case.extent(length)] * 3 + [1, 5]), *shape[axis:])
    deliver(case, shape, lambda shape: sorting(case, shape, inner, axis, length))


def products(case):
    case.sharing = case.form.choice([0, 0, 0.9])
    sizes = [(1, 150, 150, 70), (30, 8, 8, 8), (1, 900, 3, 20), (2, 5, 300, 33), (1, 9, 9, 5000)]
    batch, rows, columns, depth = map(case.extent, case.form.choice(sizes))
    shape = (*case.form.choice([(), (batch,), (2, batch)]), rows, columns)
    inner = nested(case, *[FUSED] * case.form.randint(0, 1))

    def make(shape):
        term = product(case, shape, inner, depth)
        return elementwise(case, shape, lambda wanted: term if wanted == shape else inner(wanted))

    deliver(case, shape, make if case.chance(0.4) else lambda s: product(case, s, inner, depth))


def lookups(case):
    makers = [rearrangement, rearrangement, search, counts]
    deliver(case, any_shape(case), nested(case, makers, FUSED))


def compounds(case):
    """The primitives, feeding and fed by anything."""
    makers = [sorting, order_statistic, product, rearrangement, search, counts]
    levels = [makers, ANY, case.form.choice([makers, ANY])]
    case.form.shuffle(levels)
    deliver(case, any_shape(case), nested(case, *levels))


def additions(case):
    case.sharing = case.form.choice([0, 0.9])
    out = case.output(case.shape(case.form.choice([3, 200, 5000, 200000])), case.dtype())
    shape = case.shape(case.form.choice([30, 8000]), (0, 1, 1, 2, 3))
    indices = case.indices(shape, out.value.size)
    values = nested(case, FUSED)(case.form.choice([shape, shape, broadcast_source(case, shape)]))
    values = astype(case, bounded(case, values, 12), out.dtype)
    case.lines.append(f"add_at({out.name}, {indices.name}, {values.name})")
    case.library.add_at(out.handle, indices.handle, operand(values.handle))
    sums = oracle.widened(out.value).flatten()
    # NumPy's own broadcasting here can read past the values.
    np.add.at(sums, indices.value.astype("i8"), np.broadcast_to(values.value, shape))
    check_buffer(case, lambda target: np.copyto(target, sums.reshape(target.shape), "unsafe"))


def selections(case):
    case.sharing = case.form.choice([0, 0.9])
    shape = any_shape(case) if case.chance(0.5) else case.shape(40000, (1, 2, 3))
    leading = case.form.choice([len(shape), len(shape), case.form.randint(0, len(shape))])
    room = case.extent(size_of(shape[:leading]) * case.form.choice([0.1, 1]))
    out = case.output((room, *shape[leading:]), case.dtype("iufc"))
    values = astype(case, nested(case, FUSED)(shape), out.dtype)
    mask = astype(case, nested(case, FUSED)(shape[:leading]), np.dtype("?"))
    count = case.library.empty(case.library.queue, np.dtype("i8"), ())
    case.lines.append(f"masked_select({out.name}, {values.name}, {mask.name})")
    case.library.masked_select(out.handle, values.handle, mask.handle, count)
    chosen = values.value[mask.value]
    assert case.library.download(count) == len(chosen)
    check_buffer(case, lambda target: np.copyto(target[: len(chosen)], chosen[:room]))


RECIPES = (copies, maps, transposes, reductions, scans, moves, mixtures, overlaps)
RECIPES += (sorts, products, lookups, compounds)
FAMILIES = (*RECIPES, puts, additions, selections)
