"""Time one Python library on the cases of a gpuarray-bench report, by the report's own method.

Usage: time_library.py numpy|scipy|cupy|torch|jax < REPORT.json

It prints a report of the same form, a case at a time.
"""

import json
import math
import statistics
import sys
import time
from typing import Any

from libraries import DTYPES, LIBRARIES, Array, Call, Library, is_complex

Json = dict[str, Any]

SAME_WORK = {"tiny": "add", "describe": "add", "broadcast": "add"}


def time_batch(library: Library, call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls - 1):
        call()  # dropping each result lets the next call reuse its memory
    library.finish(call())
    return (time.perf_counter() - start) / calls


def median_seconds(library: Library, call: Call, method: Json) -> float:
    """The twin of median_time in measure.c, after its first call."""
    calls = math.ceil(method["batch_seconds"] / max(time_batch(library, call, 1), 1e-6))
    deadline = time.perf_counter() + method["enough_seconds"]
    times: list[float] = []
    while len(times) < method["batches"] and (
        len(times) < method["min_batches"] or time.perf_counter() < deadline
    ):
        times.append(time_batch(library, call, calls))
    return statistics.median(times)


def program_call(library: Library, name: str, x: Array, y: Array) -> Call:
    """Give the operands the range that ours have: a sine is slower on a large angle."""

    def centred(values: Array) -> Array:
        return 2 * values - (1 + 1j if is_complex(values) else 1)

    if y is not None:
        y = library.programs.cis(y.real * math.tau) if name == "split-steps" else centred(y)
    return library.program(name.replace("-", "_"), centred(x), y)


def prepare(library: Library, case: Json) -> Call:
    """Make the operands, and the first call, which must give a result of the case's type."""

    def type_of(key: str) -> tuple[tuple[int, ...], str]:
        return tuple(case[key]["shape"]), DTYPES[case[key]["dtype"]]

    x = library.random(*type_of("x"))
    y = library.random(*type_of("y")) if "y" in case else None
    z = library.empty(*type_of("z"))
    name: str = case["work"]
    if name == "program":
        call = program_call(library, case["program"], x, y)
    else:
        call = getattr(library, SAME_WORK.get(name, name))(x, y, z, tuple(case["axes"]))

    result: Array = call()
    library.finish(result)
    shapes = [z.shape, x[1:-1, 1:-1].shape] if name == "region" else [z.shape]
    if result.shape not in shapes or (result.dtype != z.dtype and name != "check"):
        raise TypeError(f"it gave {result.dtype} {result.shape}, not {z.dtype} {z.shape}")
    return call


def time_case(library: Library, case: Json, method: Json) -> Json:
    try:
        library.release()
        return {"ms": 1e3 * median_seconds(library, prepare(library, case), method)}
    except Exception as error:  # a peer may refuse anything, and the other cases go on
        return {"error": f"{type(error).__name__}: {error}"}


def main(name: str) -> None:
    report = json.load(sys.stdin)
    library = LIBRARIES[name](report["device_type"] == "gpu")
    version = sys.modules[name].__version__
    opening = {"library": f"{name} {version}", "device": library.device, "cases": []}
    print(json.dumps(opening).removesuffix("]}"), end="", flush=True)
    cases = [
        case
        for case in report["cases"]
        if hasattr(library, SAME_WORK.get(case["work"], case["work"]))
    ]
    for index, case in enumerate(cases):
        outcome = {"id": case["id"], **time_case(library, case, report["method"])}
        print("," if index else "", json.dumps(outcome), sep="\n", end="", flush=True)
    print("\n]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
