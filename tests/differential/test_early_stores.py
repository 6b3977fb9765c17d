"""Recipes that fit no one kernel, and whose best plan stores small values and not large ones."""

from ctypes import byref

import numpy as np
import pytest
from delivery import Cost, deliver, over
from library import LAZY, Rng
from test_row_programs import check_plan, check_values, graph_of

ROWS, N = 600, 32
SMALL = 16 * ROWS  # bytes: a few numbers for each row


def total(g, x):
    return g.reduce("sum", x, *range(len(x.shape)))


def projection(g, x, axes):
    """A step of phase retrieval, and its error."""
    spectrum, measured = g.fft(x, axes), g.input("f4", *x.shape)
    return g.ifft(spectrum * measured, axes), total(g, g.square(g.abs(spectrum) - measured))


def result_and_error(g):
    return list(projection(g, g.input("c8", ROWS, N), (1,)))


def result_in_place_and_error(g):
    x = g.input("c8", ROWS, N)
    result, error = projection(g, x, (1,))
    return [over(result, x), error]


def result_in_place_and_a_later_use_of_the_input(g):
    x = g.input("c8", ROWS, N)
    result, error = projection(g, x, (1,))
    return [over(result, x), x[0] * error]


def many_payoffs(g):
    """More reductions over the rows than one kernel takes. One payoff is made from another."""
    steps = g.input("f4", ROWS, 4 * N) * 0.01
    paths = [g.exp(g.scan("sum", steps * sign)) for sign in (1, -1)]
    payoffs = [sum(path[:, -1] for path in paths)]
    payoffs += [
        g.reduce(name, paths[0], 1) + g.reduce(name, paths[1], 1) for name in ("mean", "max")
    ]
    payoffs += [payoffs[0] * g.reduce("min", paths[0], 1), payoffs[1] * payoffs[2]]
    sums = [total(g, term) for y in payoffs for term in (y, g.square(y))]
    return [x + g.input("f4", 1) for x in sums]


def sum_over_the_peak_of_another(g):
    x, y = (g.input("c8", ROWS, N) for _ in range(2))
    return g.reduce("sum", g.conj(x) * y, 0) / g.reduce("max", g.reduce("sum", g.abs2(x), 0), 0)


CASES = [
    (result_and_error, Cost(2, 1, SMALL)),
    (result_in_place_and_error, Cost(2, 1, SMALL)),
    (result_in_place_and_a_later_use_of_the_input, Cost()),
    (many_payoffs, Cost(3, 0, SMALL)),
]
each_case = pytest.mark.parametrize(
    ("make", "most"), CASES, ids=[make.__name__ for make, _ in CASES]
)


@each_case
def test_only_small_values_are_stored(library, make, most):
    check_plan(library, make, most)


@pytest.mark.slow
@each_case
def test_the_values_are_right(library, make, most):
    check_values(library, make, most)


def test_a_result_in_place_beside_its_error_is_right(library):
    check_values(library, *CASES[1])


@pytest.mark.parametrize(("side", "transforms"), [(32, {"cpu": 3, "gpu": 1}), (512, {})])
def test_the_error_of_planes_adds_no_transform(library, side, transforms):
    def make(g):
        return list(projection(g, g.input("c8", 40, side, side), (1, 2)))

    check_plan(library, make, Cost(transforms=transforms.get(library.style, 3)))


def test_a_cut_whose_launch_would_read_its_own_store_is_passed_over(library):
    with graph_of(library) as g:
        x, scale = g.input("c8", ROWS, N), g.input("f4", ROWS, N)
        spectrum = g.fft(x / g.of_rows("max", scale))
        sums = g.scan("sum", spectrum)
        lifted = sums + g.of_rows("max", g.real(sums)) + total(g, scale)
        spread = g.reduce("var", g.abs(spectrum), 0, 1)
        deliver(g, [lifted, g.scan("prod", spectrum), spread], Cost())
    written = " ".join(line.partition("->")[2] for line in g.plan.splitlines())
    assert all(f"out{k}" in written for k in range(3)), g.plan


def test_two_sums_of_one_array_share_a_pass(library):
    with graph_of(library) as g:
        plan = library.explain_many(
            [(g.input("c8", N).handle, sum_over_the_peak_of_another(g).handle)]
        )
    assert (
        sum(" in" in line.partition(":")[2].partition("->")[0] for line in plan.splitlines()) == 1
    ), plan


def test_outputs_that_share_only_random_numbers_draw_them_once(library):
    real = np.dtype("f4")
    with library.scope():
        steps = library.random_normal(LAZY, library.queue, real, (ROWS, N), byref(Rng(1)))
        peaks = library.max(LAZY, library.cumulative_sum(LAZY, steps, 1), [1])
        outs = [library.empty(library.queue, real, (ROWS,)) for _ in range(2)]
        plan = library.explain_many([(outs[0], peaks), (outs[1], library.sum(LAZY, steps, [1]))])
    assert len(plan.splitlines()) == 1, plan
