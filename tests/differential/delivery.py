"""Runs a graph's results into their outputs, and checks the values and then the plan."""

import os
import re
from dataclasses import dataclass, replace

import numpy as np
import oracle
from case import Placement
from graph import Buffer, Node
from library import NEW, operand

COUNT_LAUNCHES = 0  # of ga_counter_id
FITS_A_GROUP = 1024  # rows up to this length, on any device


@dataclass(frozen=True)
class Cost:
    """What a plan takes, or the most that it may take: None is any amount."""

    launches: int | None = None
    transforms: int | None = None  # the launches that hold any
    temporary_bytes: int | None = None  # of the largest


ONE_LAUNCH = Cost(launches=1, temporary_bytes=0)
OVER_ROWS = Cost(launches=3, transforms=1)


def temporaries_of(plan):
    return sorted(int(size) for size in re.findall(r"\bt\d+ \((\d+) bytes", plan))


def cost_of(plan):
    lines = plan.splitlines()
    transforms = sum("fft" in line.partition("->")[0] for line in lines)
    return Cost(len(lines), transforms, max(temporaries_of(plan), default=0))


def checks_plans():
    return os.environ.get("GPUARRAY_TEST_PLANS") != "off"


def assert_within(plan, most):
    if not checks_plans():
        return
    for name, taken in vars(cost_of(plan)).items():
        limit = getattr(most, name)
        assert limit is None or taken <= limit, f"COSTLY PLAN: {name} is {taken}, not {limit}"


@dataclass
class Output:
    node: Node
    buffer: Buffer | None = None  # a new array if there is none
    at: Placement | None = None
    eager: bool = False  # the node's own call gets the output, and not ga_copy

    @property
    def overlaps(self):
        return any(x.buffer is self.buffer for x in self.node.graph.inputs)


def apart(node, dtype=None):
    buffer = node.graph.allocate(dtype or node.dtype, node.shape)
    return Output(node, buffer, buffer.at)


def over(node, target, shift=0):
    """Into the first elements of each axis of an input, or `shift` elements further on."""
    at = target.buffer.at
    return Output(node, target.buffer, replace(at, shape=node.shape, offset=at.offset + shift))


def assert_near(name, actual, expected, tolerance):
    wrong = oracle.mismatches(actual, expected, tolerance)
    actual, expected, tolerance = np.atleast_1d(actual, expected, tolerance)
    first = [
        f"{at} is {actual[at]:.9g}, not {expected[at]:.9g} +- {tolerance[at]:.2g}"
        for at in map(tuple, wrong[:4].tolist())
    ]
    count = f"{len(wrong)} of {actual.size}"
    assert not first, f"WRONG VALUES: {count} in {name}: " + "; ".join(first)


def check_memory(graph, outputs):
    """The outputs are right, and the inputs, the gaps and the guards are as they were."""
    for buffer in graph.buffers:
        actual, expected = graph.library.download(buffer.handle), buffer.value.copy()
        for out in outputs:
            if out.buffer is buffer:
                written = out.at.view_of(actual)
                assert_near(out.node.name, written, out.node.value, out.node.tolerance)
                out.at.view_of(expected)[...] = written
        assert_near(f"the rest of {buffer.name}", actual, expected, np.zeros(actual.shape))


def run(graph, outputs, pairs):
    library, first = graph.library, outputs[0]
    if len(pairs) > 1:
        library.copy_many(pairs)
        return
    out, value = pairs[0]
    result = first.node.make(out) if first.eager else library.copy(out, operand(value))
    if not first.buffer:
        actual = library.download(result)
        assert_near(first.node.name, actual, first.node.value, first.node.tolerance)


def check_launches(graph, launched, most, eager):
    """An eager call need not follow the plan of its lazy form, but has the same promise."""
    planned = cost_of(graph.plan).launches
    if not eager:
        assert launched == planned, f"UNTRUE PLAN: {launched} launches ran, not {planned}"
    elif most.launches is not None and checks_plans():
        assert launched <= most.launches, f"COSTLY PLAN: the eager call took {launched} launches"


def deliver(graph, results, most):
    """`results` is a node, an Output, or a list of those. With no device it only plans."""
    library, pairs = graph.library, []
    results = results if isinstance(results, list) else [results]
    outputs = [x if isinstance(x, Output) else apart(x) for x in results]
    for out in outputs:
        handle, text = graph.view_in(out.buffer, out.at) if out.buffer else (NEW, "a new array")
        text += f" of {out.buffer.dtype}" if out.buffer else ""
        graph.lines.append(f"{out.node} goes {'eagerly ' * out.eager}to {text}")
        pairs.append((handle, out.node.handle))
    graph.plan = library.explain_many(pairs) if len(pairs) > 1 else library.explain(*pairs[0])

    if graph.on_device:
        before = library.c.ga_counter(library.queue, COUNT_LAUNCHES)
        run(graph, outputs, pairs)
        launched = library.c.ga_counter(library.queue, COUNT_LAUNCHES) - before
        check_memory(graph, outputs)
        check_launches(graph, launched, most, outputs[0].eager)
    assert_within(graph.plan, most)
    if graph.longest <= FITS_A_GROUP:
        assert_within(graph.plan, Cost(transforms=graph.transforms))


def outline(plan):
    """What must not depend on the order of operands. The inputs' numbers may."""
    return cost_of(plan), temporaries_of(plan)


def assert_same_outline(plan, swapped):
    same = outline(plan) == outline(swapped)
    assert same or not checks_plans(), f"ORDER MATTERS: with operands swapped it is\n{swapped}"


def report(graph, failure):
    return "\n".join([*graph.lines, graph.plan + str(failure)])
