"""The elementwise functions that NumPy or SciPy has too, `complex` and the casts, on all dtypes."""

import itertools
import random

import numpy as np
import oracle
import pytest
from library import DTYPES, LAZY, NEW, Failure, operand

EXACT_UNARY = """negative positive square sign real imag conj ceil floor trunc round isfinite isinf
    isnan signbit logical_not bitwise_invert"""
ROUNDED_UNARY = """abs reciprocal sqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh angle erf erfc sinc"""
EXACT_BINARY = """add subtract multiply remainder copysign nextafter equal not_equal
    less less_equal greater greater_equal logical_and logical_or logical_xor minimum maximum
    bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift complex"""
ROUNDED_BINARY = "divide floor_divide pow atan2 hypot logaddexp"

UNARY, BINARY = (EXACT_UNARY + " " + ROUNDED_UNARY), (EXACT_BINARY + " " + ROUNDED_BINARY)
ARITIES = {**dict.fromkeys(UNARY.split(), 1), **dict.fromkeys(BINARY.split(), 2)}
ARITIES |= {"where": 3, "clip": 3}
ROUNDED = (ROUNDED_UNARY + " " + ROUNDED_BINARY).split()
ULPS = 32  # OpenCL allows pow 16
COUNT = 200


def samples(data, dtype):
    """Floats are odd eighths, whose products are exact, and which are on no pole or branch cut."""
    if dtype.kind == "b":
        return data.random(COUNT) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = data.integers(limits.min, limits.max, COUNT, dtype, True)
        values[: COUNT // 2] = data.integers(max(limits.min, -9), 10, COUNT // 2)
        values[:4] = limits.min, limits.max, 0, limits.bits
        return data.permutation(values)
    real, imaginary = (2 * data.integers(-16, 16, (2, COUNT)) + 1) / 8
    if dtype.kind == "c":
        return (real + 1j * imaginary).astype(dtype)
    real[:30] = [0, -0.0, 1, -1, 2.5, 3, -2, np.inf, -np.inf, np.nan] * 3
    return data.permutation(real).astype(dtype)


def expect(name, inputs):
    """NumPy's result or None, and where the library promises the same."""
    promised = np.ones(COUNT, bool)
    integral = np.result_type(*inputs).kind in "biu"
    if name == "pow" and integral:
        promised &= inputs[1] >= 0
        inputs = [inputs[0], inputs[1] * (inputs[1] >= 0) if np.any(~promised) else inputs[1]]
    if name == "reciprocal" and integral:
        promised &= inputs[0] != 0
    if name in ("round", "ceil", "floor", "trunc") and integral:
        return inputs[0], promised
    try:
        result = (oracle.FUNCTIONS.get(name) or getattr(np, name))(*inputs)
    except (TypeError, OverflowError):
        return None, promised
    if result.dtype.kind == "c" and name in (*ROUNDED, "multiply"):
        # NumPy does not follow Annex G, and a huge power magnifies any rounding.
        for x in inputs:
            promised &= (np.abs(x + 0.0) < 10) & (x != 0)
    return result, promised


def tolerance(name, expected):
    if expected.dtype.kind not in "fc":
        return 0
    if name not in ROUNDED and not (expected.dtype.kind == "c" and name in ("sign", "multiply")):
        return 0
    limits = np.finfo(expected.dtype)
    ulps = 2 if expected.dtype == "f2" else ULPS
    floor = 1 if name in ("logaddexp", "sinc") or expected.dtype.kind == "c" else float(limits.tiny)
    return ulps * float(limits.eps) * np.maximum(np.abs(oracle.widened(expected)), floor)


def recipe(library, name, inputs):
    return getattr(library, name)(LAZY, *(map(operand, inputs) if len(inputs) > 1 else inputs))


def differences(name, inputs, actual, expected, promised, allowed):
    wrong = [at for (at,) in oracle.mismatches(actual, expected, allowed) if promised[at]]
    given = [np.broadcast_to(x, COUNT) for x in inputs]
    return [
        f"{name}{tuple(x[at] for x in given)} is {actual[at]}, not {expected[at]}"
        for at in wrong[:2]
    ]


def check_by_reference(host, name, inputs, handles):
    expected, promised = expect(name, inputs)
    types = [getattr(x, "dtype", x) for x in inputs]
    try:
        actual = host.download(recipe(host, name, handles), by_reference=True)
    except Failure as failure:
        return [] if expected is None else [f"{name} of {types}: {failure}"]
    if expected is None or actual.dtype != expected.dtype:
        return [f"{name} of {types} is {actual.dtype}, not {getattr(expected, 'dtype', 'refused')}"]
    return differences(name, inputs, actual, expected, promised, tolerance(name, expected))


@pytest.mark.parametrize("name", ARITIES)
def test_the_reference_promotes_refuses_and_computes_as_numpy(host, seed, name):
    data, problems = np.random.default_rng(seed), []
    with host.scope():
        arrays = [[samples(data, dtype) for dtype in DTYPES] for _ in range(ARITIES[name])]
        choices = [[(x, host.upload(x)) for x in row] for row in arrays]
        if len(choices) > 1:
            choices[-1] += [(x, x) for x in (True, 3, 2.5, 1.5 - 2j, np.float32(2), np.int8(3))]
        combinations = list(itertools.product(*choices))
        for pairs in random.Random(seed).sample(combinations, min(len(combinations), 300)):
            problems += check_by_reference(host, name, *zip(*pairs, strict=True))
    assert not problems, f"seed {seed}:\n" + "\n".join(problems[:20])


def compute_together(library, recipes, dtype):
    """In one kernel, where row k of the result chooses recipe k."""
    rows = library.upload(np.arange(len(recipes), dtype="u1")[:, None])
    chosen = library.astype(LAZY, recipes[0], dtype)
    for row, made in enumerate(recipes[1:], 1):
        here = recipe(library, "equal", [rows, row])
        chosen = recipe(library, "where", [here, library.astype(LAZY, made, dtype), chosen])
    return library.download(library.copy(NEW, operand(chosen)))


def dtypes_for(library, seed, numbers):
    """These kernels take seconds to build, so the dtypes take turns, by seed and by style."""
    first = seed + (5 if library.style == "gpu" else 10)
    return [DTYPES[(first + 3 * number) % len(DTYPES)] for number in numbers[: len(DTYPES)]]


def check_on_device(library, data, dtype):
    """An integer's other functions are a cast and a float's, and the casts follow."""
    inputs = [samples(data, dtype) for _ in range(3)]
    handles = [library.upload(x) for x in inputs]
    rows = {}
    for name, arity in ARITIES.items():
        expected, promised = expect(name, inputs[:arity])
        if expected is not None and (dtype.kind in "fc" or expected.dtype.kind not in "fc"):
            made = recipe(library, name, handles[:arity])
            if name == "complex":  # the rows hold real numbers
                made, expected = library.imag(LAZY, made), expected.imag
            rows[name] = made, inputs[:arity], expected, promised
    wide = np.dtype("i1") if dtype.kind == "b" else dtype
    results = compute_together(library, [row[0] for row in rows.values()], wide)
    for actual, (name, (_, given, expected, promised)) in zip(results, rows.items(), strict=True):
        allowed = tolerance(name, expected)
        yield from differences(name, given, actual, expected.astype(wide), promised, allowed)


def test_each_function_agrees_with_numpy(library, seed, numbers):
    data = np.random.default_rng(seed)
    with library.scope():
        problems = [
            problem
            for dtype in dtypes_for(library, seed, numbers(1))
            for problem in check_on_device(library, data, dtype)
        ]
    assert not problems, f"seed {seed}:\n" + "\n".join(problems)


def test_each_cast_agrees_with_numpy(library, seed, numbers):
    data, wide = np.random.default_rng(seed), np.dtype("c16")
    casts, recipes = [], []
    with library.scope():
        for source in dtypes_for(library, seed, numbers(2)):
            values = samples(data, source)
            if source.kind == "f":
                values[::2] *= (4.0 ** data.integers(0, 36, COUNT // 2)).astype(source)
            handle = library.upload(values)
            for target in filter(lambda x, source=source: oracle.can_assign(source, x), DTYPES):
                casts.append((values, target))
                recipes.append(library.astype(LAZY, handle, target))
        results = compute_together(library, recipes, wide)
    problems = []
    for actual, (values, target) in zip(results, casts, strict=True):
        expected = oracle.cast(values, target).astype(wide)
        problems += differences(target.name, [values], actual, expected, [True] * COUNT, 0)
    assert not problems, f"seed {seed}:\n" + "\n".join(problems)


def test_a_cast_and_its_reverse_keep_the_rounding(library):
    values = np.array([2**24 + 1, -(2**40) - 3])
    with library.scope():
        rounded = library.astype(LAZY, library.upload(values), np.dtype("f4"))
        actual = library.download(library.astype(LAZY, rounded, values.dtype))
    assert actual.tolist() == [2**24, -(2**40)]


def test_doubles_are_rounded_and_divided_exactly(library):
    a = np.array([1.5, 2.5, -0.5, -0.1, 1, -7, 2.0**52 + 1, 1e308, 5e-324, np.inf, 3, 3])
    b = np.array([0.5, 7.0, 0.75, 0.03, 0.1, 0.1, 3, 3, 1, 2, 0, -np.inf])
    expected = [np.round(a), np.trunc(a), a % b, a // b, a.astype("f2").astype("f8")]
    with library.scope():
        x, y = library.upload(a), library.upload(b)
        recipes = [recipe(library, name, [x]) for name in ("round", "trunc")]
        recipes += [recipe(library, name, [x, y]) for name in ("remainder", "floor_divide")]
        recipes += [library.astype(LAZY, x, np.dtype("f2"))]
        actual = compute_together(library, recipes, a.dtype)
    assert repr(actual.tolist()) == repr(np.array(expected).tolist())  # tells -0.0 from 0.0


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_complex_number_divides_by_a_real_one_of_any_size(library, dtype):
    limits = np.finfo(dtype)
    sizes = [limits.smallest_subnormal, limits.tiny, 2.0**-64, 3, 2.0**65, limits.max / 8]
    bottom = np.array([*sizes, *np.negative(sizes), 0, np.inf], dtype)
    top = np.empty(len(bottom), np.result_type(dtype, "c8"))
    top.real, top.imag = [*3 * bottom[:-2], 1, 1], [*-5 * bottom[:-2], -1, -1]
    with library.scope():
        operands = [operand(library.upload(x)) for x in (top, bottom)]
        got = library.download(library.divide(NEW, *operands))
    np.testing.assert_allclose(got.real, [3] * 12 + [np.inf, 0], rtol=2 * limits.eps)
    np.testing.assert_allclose(got.imag, [-5] * 12 + [-np.inf, 0], rtol=2 * limits.eps)


def test_sines_are_accurate_at_any_angle(library):
    near_zeros = np.arange(1, 50000) * (np.pi / 2)
    angles = np.concatenate([np.geomspace(1e-30, 3e38, 50000), near_zeros]).astype("f4")
    angles = np.concatenate([angles, -angles])
    for name in ("sin", "cos"):
        got = library.run(name, angles)
        wanted = getattr(np, name)(angles.astype("f8"))
        assert np.all(abs(got - wanted) <= 4 * np.spacing(abs(wanted).astype("f4")))
        assert abs(got).max() == 1


def test_logarithms_are_accurate_over_the_whole_range(library):
    x = np.concatenate([np.geomspace(2e-38, 3e38, 50000), np.linspace(0.5, 2, 50001)]).astype("f4")
    for name in ("log", "log2", "log10"):
        wanted = getattr(np, name)(x.astype("f8"))
        error = abs(library.run(name, x) - wanted)
        assert np.all(error <= 3 * np.spacing(abs(wanted).astype("f4")))
