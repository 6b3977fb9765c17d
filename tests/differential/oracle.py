"""What NumPy gives, but for the few places where the headers promise something else."""

import warnings

import numpy as np
from scipy import special

# In the order of ga_reduction.
REDUCTIONS = (
    *("sum", "prod", "mean", "var", "std", "min", "max"),
    *("argmin", "argmax", "any", "all", "count_nonzero"),
)


def can_assign(source, target):
    return source.kind != "c" or target.kind in "bc"


def cast(array, dtype):
    """Floats saturate in an integer dtype, where NaN gives 0."""
    if array.dtype.kind != "f" or dtype.kind not in "iu":
        return array.astype(dtype)
    limits, wide = np.iinfo(dtype), array.astype("f8")
    low, high = wide <= limits.min, wide >= float(limits.max)
    inside = np.where(low | high | np.isnan(wide), 0, wide).astype(dtype)
    return np.where(low, dtype.type(limits.min), np.where(high, dtype.type(limits.max), inside))


def pair(real, imaginary):
    """Complex numbers from their parts, in the precision that holds the parts' promoted dtype."""
    promoted = np.result_type(real, imaginary)
    if promoted.kind == "c":
        raise TypeError("a part is complex")
    result = np.empty(np.broadcast(real, imaginary).shape, np.result_type(promoted, "c8"))
    result.real, result.imag = real, imaginary
    return result


def in_doubles(function, dtype_like):
    """A real function, in the dtype that another gives."""

    def call(x):
        if x.dtype.kind == "c":
            raise TypeError("it is complex")
        return function(x.astype("f8")).astype(dtype_like(x).dtype)

    return call


FUNCTIONS = {
    "complex": pair,
    "erf": in_doubles(special.erf, np.sin),
    "erfc": in_doubles(special.erfc, np.sin),
    "sinc": in_doubles(np.sinc, lambda x: x / 1),
}


def widened(array):
    return array.astype({"f": "f8", "c": "c16"}.get(array.dtype.kind, array.dtype))


def find(name, array, axes, keepdims):
    """argmin or argmax over several axes."""
    kept = [axis for axis in range(array.ndim) if axis not in axes]
    lines = array.transpose(kept + sorted(axes))
    lines = lines.reshape(*lines.shape[: len(kept)], np.prod(lines.shape[len(kept) :], dtype=int))
    found = np.asarray(getattr(np, name)(lines, axis=-1))
    return np.expand_dims(found, axes) if keepdims else found


def reduce(name, array, axes, keepdims, dtype, correction):
    """NumPy's own float sums drift, so they are made in long double and rounded once."""
    if name.startswith("arg"):
        return find(name, array, axes, keepdims)
    function = getattr(np, name)
    extra = {"ddof": correction} if correction else {}
    own = np.asarray(function(np.ones(1, array.dtype))).dtype
    if own.kind in "fc":
        array = array.astype(np.result_type(array, np.longdouble))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        result = function(array, axis=axes, keepdims=keepdims, **extra)
    return np.asarray(result).astype(own if dtype is None else dtype)


def accumulate(name, array, axis, dtype):
    function = getattr(np, "cum" + name)
    own = function(np.ones(1, array.dtype)).dtype
    return function(widened(array), axis=axis).astype(own if dtype is None else dtype)


def argsort(array, axis=-1, descending=False):
    """Stable, with NaN last in both directions."""
    if descending:
        array = -array if array.dtype.kind in "fc" else ~array
    return np.argsort(array, axis, kind="stable")


def mismatches(actual, expected, tolerance=0):
    """NaNs are equal. `tolerance` is absolute, and may be an array."""
    same = (actual == expected) | ((actual != actual) & (expected != expected))
    if np.any(tolerance):
        same |= np.isfinite(expected) & (np.abs(widened(actual) - widened(expected)) <= tolerance)
    return np.argwhere(~np.atleast_1d(same))


def assert_same(actual, expected, tolerance=0):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    wrong = mismatches(actual, expected, tolerance)
    actual, expected = np.atleast_1d(actual, expected)
    first = [f"{at.tolist()} is {actual[tuple(at)]}, not {expected[tuple(at)]}" for at in wrong[:6]]
    assert not first, f"{len(wrong)} of {actual.size} elements differ: " + "; ".join(first)
