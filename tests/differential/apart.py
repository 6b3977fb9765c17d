"""Usage: apart.py BUILD_DIR STYLE NAME...

Runs named recipes in a process of their own, which may be under the emulator or may crash. It
prints the name of each that is right, and ends at the first that is not.
"""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_void_p
from pathlib import Path

from delivery import Cost, assert_near, deliver, report
from graph import Graph
from library import LAZY, NEW, Failure, Library, operand, operands
from programs import IN_PLACE

SMALL_STACK = 128 << 10
MAX_RECIPE_NODES = 4096


def on_a_small_stack(function, *arguments):
    threading.stack_size(SMALL_STACK)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *arguments).result()


def convolutions(g):
    x, taps = g.input("f4", 5003), g.input("f4", 7)  # long enough to go by blocks
    for _ in range(16):
        x = g.convolve(x, taps, 0, "same")
    return x


def scans(g):
    x = g.input("f4", 3, 7)
    for _ in range(60):
        x = g.scan("sum", x)
    return x


def run_and_check(library, recipe):
    result = library.copy(NEW, operand(recipe))
    library.require(library.c.ga_check(result, recipe, c_void_p()) == 0)
    return library.download(result)


def plan_the_longest_chains(library):
    length = 100003  # a prime, whose transform is planned as many operations

    def rotated(y):
        return library.concat(LAZY, operands([library.slice(y, "1:"), library.slice(y, ":1")]), 0)

    links = (
        lambda y: library.add(LAZY, operand(y), operand(1)),
        lambda y: library.add(LAZY, operand(y), operand(library.flip(y, (0,)))),
        lambda y: library.cumulative_sum(LAZY, y, 0),
        lambda y: library.broadcast_to(library.sum(LAZY, y, (0,)), (length,)),
        lambda y: library.fft(LAZY, y, c_void_p()),
        rotated,
    )
    for link in links:
        with library.scope():
            y = Graph(library, "longest", on_device=False).input("c8", length).handle
            for _ in range(MAX_RECIPE_NODES):
                y = link(y)
            assert library.explain(NEW, y)


def play(g, name):
    if name in IN_PLACE:
        deliver(g, IN_PLACE[name].make(g, 3, IN_PLACE[name].length), Cost())
    elif name == "longest_chains":
        on_a_small_stack(plan_the_longest_chains, g.library)
    else:
        x = {"convolutions": convolutions, "scans": scans}[name](g)
        assert_near(
            name, on_a_small_stack(run_and_check, g.library, x.handle), x.value, x.tolerance
        )


def main(build_dir, style, *names):
    library = Library(Path(build_dir), style)
    for name in names:
        graph = Graph(library, name, on_device=True)
        try:
            with library.scope():
                play(graph, name)
        except (AssertionError, Failure) as failure:
            sys.exit(report(graph, failure))
        print(name, flush=True)
    library.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
