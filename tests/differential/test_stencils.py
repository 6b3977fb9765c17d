"""Sums of many shifted slices and rolls. The values are small integers, so the sums are exact."""

import itertools

import numpy as np
import oracle
import pytest
from library import LAZY, NEW, operand

SLOW = pytest.mark.slow


def sliced(library, x, on_device, shift):
    """The part that lies `shift` from the interior, which has a margin of 2."""
    ranges = [(2 + k, n - 2 + k) for k, n in zip(shift, x.shape, strict=True)]
    text = ", ".join(f"{first}:{end}" for first, end in ranges)
    return x[tuple(itertools.starmap(slice, ranges))], library.slice(on_device, text)


def rolled(library, x, on_device, shift):
    axes = tuple(range(x.ndim))
    return np.roll(x, shift, axes), library.roll(LAZY, on_device, tuple(shift), axes)


def weighted_sum(library, terms):
    """Every other term is subtracted, so that no two can change places unseen."""
    expected, recipe = terms[0]
    for k, (values, term) in enumerate(terms[1:]):
        expected = expected - values if k % 2 else expected + values
        recipe = (library.subtract if k % 2 else library.add)(LAZY, operand(recipe), operand(term))
    return expected, recipe


BOX = list(itertools.product((-1, 0, 1), repeat=3))
CROSS = [shift for shift in BOX if sum(map(abs, shift)) <= 1]


@pytest.mark.parametrize(
    ("move", "shifts"), [(sliced, BOX), (rolled, CROSS)], ids=["box", "periodic"]
)
def test_a_stencil_is_one_launch(library, seed, move, shifts):
    x = np.random.default_rng(seed).integers(-99, 99, (9, 15, 75)).astype("f4")
    with library.scope():
        on_device = library.upload(x)
        expected, recipe = weighted_sum(
            library, [move(library, x, on_device, shift) for shift in shifts]
        )
        plan = library.explain(NEW, recipe)
        assert plan.count("\n") == 1
        assert plan.startswith("stencil" if library.style == "gpu" else "map")
        oracle.assert_same(library.download(recipe), expected)


@SLOW
def test_random_stencils(library, seed, numbers):
    """Of two arrays, which may be flipped or stepped, and into one of them."""
    for number in numbers(2):
        data = np.random.default_rng([seed, number])
        shape = [*data.integers(5, 14, data.integers(1, 4)), data.integers(20, 140)]
        dtype, move = data.choice(["f4", "f4", "i2", "c8"]), (sliced, rolled)[number % 2]
        steps = data.choice([1, 1, -1, 2], len(shape))
        view = ", ".join(f"::{step}" for step in steps)
        with library.scope():
            fields = []
            for _ in range(2):
                x = data.integers(-99, 99, shape * abs(steps)).astype(dtype)
                fields.append(
                    (
                        x[tuple(slice(None, None, step) for step in steps)],
                        library.slice(library.upload(x), view),
                    )
                )
            shifts = data.integers(-2, 3, (data.integers(7, 40), len(shape)))
            shifts *= data.random(shifts.shape) < 0.6
            terms = [move(library, *fields[int(data.random() < 0.2)], shift) for shift in shifts]
            expected, recipe = weighted_sum(library, terms)
            print(number, shape, steps, dtype, library.explain(NEW, recipe))
            oracle.assert_same(library.download(recipe), expected)
            target = (
                move(library, *fields[1], [0] * len(shape))[1] if move is sliced else fields[1][1]
            )
            oracle.assert_same(library.download(library.copy(target, operand(recipe))), expected)
