"""The plans of the random row programs. Nothing is built, so thousands of cases take seconds."""

import numpy as np
import pytest
import row_families
from delivery import assert_same_outline
from graph import rms
from library import Failure
from row_families import described, graph_for, play

PLANNED_CASES = 40
MOST_REPORTED = 3

each_family = pytest.mark.parametrize("family", row_families.FAMILIES)


@each_family
def test_plans_keep_the_promise_in_any_order_of_operands(library, family, seed, numbers):
    failures, chosen = {}, numbers(PLANNED_CASES)
    for number in chosen:
        graph = graph_for(library, family, seed, number)
        try:
            play(graph, family)
            swapped = graph_for(library, family, seed, number, swapping=0.5 if number % 2 else 1)
            play(swapped, family)
            assert_same_outline(graph.plan, swapped.plan)
        except (AssertionError, Failure) as failure:
            failures[number] = described(graph, family, seed, number, failure)
    if failures:
        heading = f"{len(failures)} of {len(chosen)} fail, from {list(failures)[:20]}. The shortest"
        shortest = sorted(failures.values(), key=len)[:MOST_REPORTED]
        pytest.fail("\n\n".join([heading, *shortest]), pytrace=False)


@each_family
def test_the_tolerances_would_show_an_error_of_a_thousandth(host, family):
    shares = []
    for number in range(PLANNED_CASES):
        with host.scope():
            outputs, _ = family(row_families.Pipeline(graph_for(host, family, 0, number)))
        for x in (out.node for out in outputs if out.node.value.size):
            shares.append(np.mean(x.tolerance <= rms(x.value) / 1000))
    assert np.mean(shares) > 0.85
