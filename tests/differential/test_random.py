"""Random recipes over random views, into guarded outputs."""

import families
import pytest
from case import Case
from library import Failure

# Cases of each family in each style. A case costs a kernel or several, and a fit next to nothing.
DEVICE_CASES = {
    "cpu": {"copies": 6, "maps": 6, "transposes": 6, "reductions": 8, "scans": 5, "moves": 4},
    "gpu": {"copies": 6, "maps": 3, "transposes": 4, "reductions": 5, "scans": 3, "moves": 2},
}
OTHER_CASES = {"cpu": 3, "gpu": 1}
FITS = {"cpu": 6, "gpu": 3}  # a GPU's kernels depend more on the extents
HOST_CASES = {"products": 10}  # or else 40


def default_count(family, style):
    return DEVICE_CASES[style].get(family.__name__, OTHER_CASES[style])


def run(library, family, seed, chosen, fits, on_device):
    """Returns the cases' plans."""
    plans, failures = [], []
    for number in chosen:
        for fit in range(fits):
            case = Case(
                library, f"{family.__name__} {library.style} {seed} {number}", fit, on_device
            )
            try:
                with library.scope():
                    family(case)
            except (AssertionError, Failure) as failure:
                again = f"GPUARRAY_TEST_SEED={seed} GPUARRAY_TEST_CASES={number}:{number + 1}"
                lines = [f"{again}, fit {fit}", *case.lines, case.plan + str(failure)]
                failures.append("\n".join(lines))
                break
            plans.append(case.plan)
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
    return plans


@pytest.mark.parametrize("family", families.FAMILIES)
def test_the_device_agrees_with_numpy(library, family, seed, numbers):
    chosen = numbers(default_count(family, library.style))
    run(library, family, seed, chosen, FITS[library.style], on_device=True)


@pytest.mark.parametrize("family", families.RECIPES)
def test_recipes_have_a_plan_and_their_reference_agrees_with_numpy(host, family, seed, numbers):
    run(host, family, seed, numbers(HOST_CASES.get(family.__name__, 40)), 1, on_device=False)


@pytest.mark.parametrize(
    ("family", "phrase"),
    [
        (families.transposes, "tiled map"),
        (families.reductions, "in splits"),
        (families.scans, "totals of splits"),
    ],
)
def test_the_default_cases_reach_the_kernels_for_large_arrays(library, family, phrase):
    chosen = range(default_count(family, library.style))
    assert phrase in "".join(run(library, family, 0, chosen, 1, on_device=False))
