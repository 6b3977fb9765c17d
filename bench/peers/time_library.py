"""Time one Python library on the cases of a gpuarray-bench report, by the report's own method.

Usage: time_library.py numpy|scipy|cupy|cufft|torch|jax < REPORT.json

It prints a report of the same form, a case at a time.
"""

import json
import math
import statistics
import sys
import time
from typing import Any

from libraries import DTYPES, LIBRARIES, Call, Library, Shape, is_complex
from peer_filters import FILTERS
from peer_primitives import SELECTIONS
from peer_programs import Array

Json = dict[str, Any]

SAME_WORK = {"tiny": "add", "describe": "add", "broadcast": "add"}

# These operands of primitives lie in [-1, 1), as ours do. The others lie in [0, 1).
CENTRED = dict.fromkeys(("matmul", "matvec", "beamform", *FILTERS), "xy") | {"log_mel": "x"}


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


def type_of(case: Json, key: str) -> tuple[Shape, str]:
    return tuple(case[key]["shape"]), DTYPES[case[key]["dtype"]]


def method_name(case: Json) -> str:
    return str(case["primitive"]).replace("-", "_")


def centred(values: Array) -> Array:
    return 2 * values - (1 + 1j if is_complex(values) else 1)


def program_call(library: Library, name: str, x: Array, y: Array) -> Call:
    """Give the operands the range that ours have: a sine is slower on a large angle."""
    if y is not None:
        y = library.programs.cis(y.real * math.tau) if name == "split-steps" else centred(y)
    return library.program(name.replace("-", "_"), centred(x), y)


def primitive_operand(library: Library, case: Json, key: str) -> Array:
    """Give it the distribution that ours has. The input of a sort or a count must not repeat."""
    if key not in case:
        return None
    name, (shape, dtype) = method_name(case), type_of(case, key)
    if key in CENTRED.get(name, ""):
        return centred(library.random(shape, dtype))
    values = library.uniform(shape, "float32")
    if (name, key) == ("bincount", "x"):
        return library.primitives.indices(values * case["z"]["shape"][0])
    if (name, key) == ("searchsorted", "y"):
        return library.primitives.sort(values, None, None)
    return values


def make_call(library: Library, case: Json, z: Array) -> Call:
    name: str = case["work"]
    if name == "primitive":
        x, y = (primitive_operand(library, case, key) for key in "xy")
        return library.primitive(method_name(case), x, y, z)

    x = library.random(*type_of(case, "x"))
    y = library.random(*type_of(case, "y")) if "y" in case else None
    if name == "program":
        return program_call(library, case["program"], x, y)
    if name in ("cumsum", "wave"):
        x = centred(x)
    call: Call = getattr(library, SAME_WORK.get(name, name))(x, y, z, tuple(case["axes"]))
    return call


def has_right_shape(case: Json, shape: Shape) -> bool:
    wanted, _ = type_of(case, "z")
    if case.get("primitive") in SELECTIONS:
        # The peer has random numbers of its own, so its count is only near ours.
        return len(shape) == 1 and abs(shape[0] - wanted[0]) <= 10 * math.sqrt(wanted[0])
    if case["work"] == "region":
        return shape in (wanted, tuple(length - 2 for length in wanted))
    return shape == wanted


def prepare(library: Library, case: Json) -> Call:
    """Make the operands, and the first call, which must give a result of the case's type."""
    z = library.empty(*type_of(case, "z"))
    call = make_call(library, case, z)
    result: Array = call()
    library.finish(result)
    has_right_dtype = result.dtype == z.dtype or case["work"] == "check"
    if not has_right_dtype or not has_right_shape(case, tuple(result.shape)):
        raise TypeError(f"it gave {result.dtype} {result.shape}, not {z.dtype} {z.shape}")
    return call


def time_case(library: Library, case: Json, method: Json) -> Json:
    try:
        library.release()
        return {"ms": 1e3 * median_seconds(library, prepare(library, case), method)}
    except Exception as error:  # a peer may refuse anything, and the other cases go on
        return {"error": f"{type(error).__name__}: {error}"}


def can_do(library: Library, case: Json) -> bool:
    work: str = case["work"]
    if not library.accepts(case):
        return False
    if work == "primitive":
        return library.primitive_method(method_name(case)) is not None
    return hasattr(library, SAME_WORK.get(work, work))


def main(name: str) -> None:
    report = json.load(sys.stdin)
    library = LIBRARIES[name](report["device_type"] == "gpu")
    version = sys.modules.get(name, library.xp).__version__
    title = "cuFFT of cupy" if name == "cufft" else name
    opening = {"library": f"{title} {version}", "device": library.device, "cases": []}
    print(json.dumps(opening).removesuffix("]}"), end="", flush=True)
    cases = [case for case in report["cases"] if can_do(library, case)]
    for index, case in enumerate(cases):
        outcome = {"id": case["id"], **time_case(library, case, report["method"])}
        print("," if index else "", json.dumps(outcome), sep="\n", end="", flush=True)
    print("\n]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
