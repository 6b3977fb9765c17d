"""Random row programs on the device. Each case is a test of its own, so that `pytest -n` spreads
them, and one that crashes is named. Its number gives the same recipe in test_random_plans.py."""

import itertools
import os

import pytest
import row_families
from library import Failure
from row_families import described, graph_for, play

# By default, case 0 of these families runs in the quick tier, and case 1 of all in the slow one.
QUICK = {"cpu": ("rows", "rearranged", "several_outputs"), "gpu": ("spectra", "over_rows")}


def device_cases():
    chosen = os.environ.get("GPUARRAY_TEST_CASES")
    numbers = range(*map(int, chosen.split(":"))) if chosen else range(2)
    return [
        pytest.param(
            *(style, family, number),
            id=f"{style}_style-{family.__name__}-{number}",
            marks=pytest.mark.slow if number == 1 and not chosen else (),
        )
        for style, number, family in itertools.product(QUICK, numbers, row_families.FAMILIES)
        if chosen or number == 1 or family.__name__ in QUICK[style]
    ]


@pytest.mark.parametrize(("library", "family", "number"), device_cases(), indirect=["library"])
def test_the_device_agrees_with_numpy(library, family, seed, number):
    graph = graph_for(library, family, seed, number, on_device=True)
    try:
        play(graph, family)
    except (AssertionError, Failure) as failure:
        text = described(graph, family, seed, number, failure)
        raise pytest.fail.Exception(text, pytrace=False) from None
