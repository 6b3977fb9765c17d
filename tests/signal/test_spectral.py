import ctypes
from ctypes import c_bool, c_double, c_int, c_int64, c_size_t, c_void_p

import numpy as np
import pytest
from differential.library import LAZY, NEW, Ints, to_c
from scipy import signal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# SciPy's values, in the order of the enums from 1.
CHOICES = {
    "detrend": (False, "constant", "linear"),
    "scaling": ("spectrum", "density"),
    "boundary": (None, "zeros", "constant", "even", "odd"),
}
KAISER = signal.get_window(("kaiser", 4), 24)

FRAMINGS = [
    {},
    {"nperseg": 1},
    {"nperseg": 2},
    {"nperseg": 33},
    {"nperseg": 32, "noverlap": 0},
    {"nperseg": 32, "noverlap": 31},
    {"nperseg": 32, "noverlap": -9},
    {"nperseg": 30, "noverlap": 23, "nfft": 45},
    {"nperseg": 31, "nfft": 64, "fs": 8000.0, "scaling": "density"},
    {"nperseg": 24, "window": KAISER, "noverlap": 18, "scaling": "spectrum"},
    {"nperseg": 32, "return_onesided": False},
]
DETRENDS = [{"nperseg": 32, "detrend": how} for how in CHOICES["detrend"]]
BOUNDARIES = [
    {"nperseg": 31, "noverlap": 20, "boundary": how, "padded": padded}
    for how in CHOICES["boundary"]
    for padded in (True, False)
]


class Options(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("window", c_void_p),
        *((name, c_int64) for name in ("length", "hop", "n")),
        ("rate", c_double),
        ("axes", Ints),
        ("two_sided", c_bool),
        ("unpadded", c_bool),
        *((name, c_int) for name in CHOICES),
    )


def call(ga, name, out, x, axes=None, **given):
    """Takes SciPy's keywords."""
    chosen = Options(
        ctypes.sizeof(Options),
        window=ga.upload(given["window"]) if "window" in given else None,
        length=0 if "window" in given else given.get("nperseg", 0),
        hop=given["nperseg"] - given["noverlap"] if "noverlap" in given else 0,
        n=given.get("nfft", 0),
        rate=given.get("fs", 0),
        axes=to_c(axes) if axes else Ints(),
        two_sided=not given.get("return_onesided", True),
        unpadded=not given.get("padded", True),
        **{key: 1 + values.index(given[key]) for key, values in CHOICES.items() if key in given},
    )
    return getattr(ga, name)(out, ga.upload(x), ctypes.pointer(chosen))


def by_scipy(name, x, **given):
    if name != "welch" and given.get("scaling") == "density":
        given["scaling"] = "psd"
    if name == "istft":
        given["input_onesided"] = given.pop("return_onesided", True)
        given.pop("padded", None)
    return getattr(signal, name)(x.astype(np.result_type(x, "f8")), **given)[-1]


def described(given):
    return ",".join(f"{key}={value}" for key, value in given.items() if key != "window")


@pytest.mark.parametrize("dtype", ["f4", "c16", "i2"])
@pytest.mark.parametrize("given", FRAMINGS + DETRENDS + BOUNDARIES, ids=described)
def test_stft(ga, check, noise, given, dtype):
    x = noise(601, dtype)
    check(call(ga, "stft", LAZY, x, **given), by_scipy("stft", x, **given), np.result_type(x, "c8"))


@pytest.mark.parametrize(("dtype", "result"), [("f4", "f4"), ("c16", "f8"), ("i4", "f8")])
@pytest.mark.parametrize("given", FRAMINGS + DETRENDS, ids=described)
def test_welch(ga, check, noise, given, dtype, result):
    x = noise(601, dtype)
    check(call(ga, "welch", LAZY, x, **given), by_scipy("welch", x, **given), result)


@pytest.mark.parametrize("frames", [1, 2, 3, 40])
@pytest.mark.parametrize("given", [*FRAMINGS[2:], {}, *BOUNDARIES[:4:2]], ids=described)
def test_istft_of_any_spectra(ga, fetch, noise, given, frames):
    bins = by_scipy("stft", noise(601), **given).shape[0]
    spectra = noise((bins, frames), "c16")
    expected = by_scipy("istft", spectra, **given)
    actual = fetch(call(ga, "istft", LAZY, spectra, **given))
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-11)


def test_a_short_signal_is_one_frame(ga, check, noise):
    x = noise(100)
    check(call(ga, "stft", LAZY, x), by_scipy("stft", x), "c8")
    check(call(ga, "welch", LAZY, x), by_scipy("welch", x), "f4")


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_any_axis_of_a_batch(ga, check, noise, axis):
    x = noise((20, 17, 18))
    for name, dtype in [("stft", "c8"), ("welch", "f4")]:
        given = {"nperseg": 8, "detrend": "constant"}
        expected = by_scipy(name, x, axis=axis, **given)
        check(call(ga, name, LAZY, x, (axis,), **given), expected, dtype)


@pytest.mark.parametrize("axes", [(0, 1), (0, 2), (1, 0), (2, 0), (-1, 1), (-2, -1)])
def test_istft_on_any_axes(ga, check, noise, axes):
    spectra = noise((5, 6, 7), "c8")
    expected = by_scipy("istft", spectra, freq_axis=axes[0], time_axis=axes[1])
    check(call(ga, "istft", LAZY, spectra, axes), expected, "f4")


def test_an_empty_batch(ga, check, noise):
    check(call(ga, "stft", NEW, noise((0, 512))), np.empty((0, 129, 5)), "c8")
    check(call(ga, "welch", NEW, noise((0, 512))), np.empty((0, 129)), "f4")
    check(call(ga, "istft", NEW, noise((0, 129, 5), "c8")), np.empty((0, 512)), "f4")


@pytest.mark.parametrize(
    ("name", "given", "dtype", "launches"),
    [
        ("stft", {}, "c8", 2),
        ("stft", {"boundary": None, "padded": False, "detrend": "linear"}, "c8", 4),
        ("welch", {}, "f4", 4),
        ("welch", {"detrend": False}, "f4", 3),
    ],
)
def test_on_the_device(ga, check, noise, name, given, dtype, launches):
    x = noise((2, 3000))
    assert len(ga.explain(NEW, call(ga, name, LAZY, x, **given)).splitlines()) <= launches
    check(call(ga, name, NEW, x, **given), by_scipy(name, x, **given), dtype)


@pytest.mark.parametrize("given", [{}, {"nperseg": 256, "noverlap": 156}], ids=described)
def test_istft_undoes_stft_on_the_device(ga, check, noise, given):
    x = noise((2, 3200))
    spectra = ga.download(call(ga, "stft", NEW, x, **given))
    plan = ga.explain(NEW, call(ga, "istft", LAZY, spectra, **given)).splitlines()
    assert plan[-1].startswith("sum"), "the crop and the weights need no pass of their own"
    check(call(ga, "istft", NEW, spectra, **given), x, "f4")
