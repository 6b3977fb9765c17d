"""Reductions down a few columns of narrow elements, which a GPU takes several lines at a time."""

import numpy as np
import pytest
from library import LAZY, NEW

SLOW = pytest.mark.slow


@pytest.mark.parametrize("library", ["gpu"], indirect=True)
@pytest.mark.parametrize(
    ("name", "dtype", "shape", "axes"),
    [
        ("sum", "u1", (11_200_003, 3), (0,)),
        pytest.param("mean", "u1", (3000, 4001, 3), (0, 1), marks=SLOW),
        pytest.param("mean", "f2", (2, 1_700_000, 5), (1,), marks=SLOW),
        pytest.param("max", "i2", (2_400_001, 7, 1), (0,), marks=SLOW),
    ],
    ids=str,
)
def test_joined_lines_give_numpys_result(library, seed, name, dtype, shape, axes):
    values = np.random.default_rng(seed).integers(100, size=shape, dtype="u1").astype(dtype)
    values[(-1,) * len(shape)] = 127  # in a line that is left over
    with library.scope():
        recipe = getattr(library, name)(LAZY, library.upload(values), axes)
        first_launch = library.explain(NEW, recipe).splitlines()[0]
        actual = library.download(recipe)
    expected = getattr(np, name)(values.astype("f8"), axes)
    assert actual == pytest.approx(expected, rel=1e-3 if dtype == "f2" else 1e-12)
    assert f"for {expected.size} results" not in first_launch
