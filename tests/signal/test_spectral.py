import ctypes
from ctypes import c_bool, c_double, c_int, c_int64, c_size_t, c_void_p

import numpy as np
import pytest
from differential.library import LAZY, NEW, Failure, Ints, to_c
from scipy import signal

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# SciPy's values, in the order of the enums from 1.
CHOICES = {
    "detrend": (False, "constant", "linear"),
    "scaling": ("spectrum", "density", "none"),
    "boundary": (None, "zeros", "constant", "even", "odd"),
}
WAITS = 8  # GA_COUNT_WAITS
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
    """Takes SciPy's keywords. For csd, `x` is a pair."""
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
    signals = map(ga.upload, x if name == "csd" else [x])
    return getattr(ga, name)(out, *signals, ctypes.pointer(chosen))


def widened(x):
    return x.astype(np.result_type(x, "f8"))


def by_scipy(name, x, **given):
    if name == "csd":
        return signal.csd(*map(widened, x), **given)[-1]
    if name != "welch" and given.get("scaling") == "density":
        given["scaling"] = "psd"
    if name == "istft":
        given["input_onesided"] = given.pop("return_onesided", True)
        given.pop("padded", None)
    return getattr(signal, name)(widened(x), **given)[-1]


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


@pytest.mark.parametrize(
    ("x_dtype", "y_dtype", "result"), [("f4", "i2", "c8"), ("c8", "f8", "c16"), ("i4", "f4", "c16")]
)
@pytest.mark.parametrize("given", FRAMINGS + DETRENDS, ids=described)
def test_csd(ga, check, noise, given, x_dtype, y_dtype, result):
    pair = noise(601, x_dtype), noise(601, y_dtype)
    check(call(ga, "csd", LAZY, pair, **given), by_scipy("csd", pair, **given), result)


@pytest.mark.parametrize(
    ("x_shape", "y_shape", "axis"),
    [
        ((90,), (5,), 0),
        ((1,), (90,), 0),
        ((3, 70), (90,), -1),
        ((2, 1, 90), (3, 90), -1),
        ((90, 1), (70, 3), 0),
        ((70, 3), (2, 90, 1), -2),
    ],
)
def test_csd_pads_the_shorter_signal_and_broadcasts(ga, check, noise, x_shape, y_shape, axis):
    pair = noise(x_shape), noise(y_shape)
    lines = [np.moveaxis(each, axis, -1) for each in pair]
    padded = [np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, 90 - x.shape[-1])]) for x in lines]
    expected = by_scipy("csd", padded, nperseg=16, detrend=False)
    made = call(ga, "csd", LAZY, pair, (axis,), nperseg=16, detrend=False)
    check(made, np.moveaxis(expected, -1, axis), "c8")


def test_csd_is_two_sided_if_either_signal_is_complex(ga, check, noise):
    pair = noise(200), noise(300, "c8")
    check(call(ga, "csd", LAZY, pair), by_scipy("csd", pair, return_onesided=False), "c8")


def test_csd_of_nothing(ga, check, noise):
    pair = noise((3, 0)), noise(50)
    check(call(ga, "csd", NEW, pair), by_scipy("csd", pair), "c8")
    check(call(ga, "csd", NEW, (noise((0, 512)), noise(512))), np.empty((0, 129)), "c8")


def test_csd_on_the_device_writes_no_spectrum(ga, check, noise):
    pair = noise((2, 3000)), noise((2, 2900))
    plan = ga.explain(NEW, call(ga, "csd", LAZY, pair)).splitlines()
    assert ["sum over rows" in line for line in plan if "fft" in line] == [True]
    check(call(ga, "csd", NEW, pair), by_scipy("csd", pair), "c8")


@pytest.mark.parametrize("window", [None, 7 * KAISER], ids=["hann", "given"])
def test_no_scaling_takes_the_window_as_it_is(ga, check, noise, window):
    x, y = noise((2, 240))
    given = {"nperseg": 24, "fs": 50.0} | ({} if window is None else {"window": window})
    gain = np.sum(signal.get_window("hann", 24) if window is None else window)
    for name, signals, power, dtype in [
        ("stft", x, 1, "c8"),
        ("welch", x, 2, "f4"),
        ("csd", (x, y), 2, "c8"),
        ("istft", noise((13, 9), "c8"), -1, "f4"),
    ]:
        expected = by_scipy(name, signals, scaling="spectrum", **given) * gain**power
        check(call(ga, name, LAZY, signals, scaling="none", **given), expected, dtype)


INVERTIBLE = [given for given in FRAMINGS[2:] if given.get("noverlap", 1) > 0]
ABUTTING = {"nperseg": 24, "window": KAISER, "noverlap": 0}


@pytest.mark.parametrize("frames", [0, 1, 2, 3, 40])
@pytest.mark.parametrize("given", [*INVERTIBLE, ABUTTING, {}, *BOUNDARIES[:4:2]], ids=described)
def test_istft_of_any_spectra(ga, fetch, noise, given, frames):
    bins = by_scipy("stft", noise(601), **given).shape[0]
    spectra = noise((bins, frames), "c16")
    expected = by_scipy("istft", spectra, **given)
    actual = fetch(call(ga, "istft", LAZY, spectra, **given))
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(actual, expected, rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize(("length", "overlap"), [(32, 0), (31, 0), (32, -9), (4096, 5)])
@pytest.mark.parametrize("boundary", ["zeros", None])
def test_istft_refuses_hann_windows_that_leave_a_gap(ga, noise, length, overlap, boundary):
    given = {"nperseg": length, "noverlap": overlap, "boundary": boundary}
    assert not signal.check_NOLA("hann", length, max(overlap, 0))
    with pytest.raises(Failure, match="leave samples with no weight"):
        call(ga, "istft", LAZY, noise((length // 2 + 1, 2), "c8"), **given)
    call(ga, "istft", LAZY, noise((length // 2 + 1, 1), "c8"), **given)


def test_the_device_finds_a_gap_in_a_given_window_and_the_host_does_not_wait(ga, check, noise):
    x, hann = noise(160), signal.get_window("hann", 16).astype("f4")
    holed = np.where(np.arange(16) % 8 == 3, np.float32(0), np.float32(1))
    given = {"nperseg": 16, "noverlap": 8}
    for window in (holed, 0 * hann):
        waits = ga.c.ga_counter(ga.queue, WAITS)
        made = call(ga, "istft", NEW, noise((9, 21), "c8"), window=window, **given)
        assert ga.c.ga_counter(ga.queue, WAITS) == waits
        with pytest.raises(Failure, match=r"ga_istft leave samples with no weight"):
            ga.download(made)
    spectra = by_scipy("stft", x, **given).astype("c8")
    check(call(ga, "istft", NEW, spectra, window=hann * 1e-7, **given), x, "f4")


def test_only_a_gap_between_the_centres_of_the_frames_is_an_error(ga, fetch, noise):
    given = {"nperseg": 16, "window": signal.get_window("hann", 16), "boundary": None}
    for frames, overlap in [(1, 0), (2, 1), (9, 8)]:
        spectra = noise((9, frames), "c16")
        actual = fetch(call(ga, "istft", LAZY, spectra, noverlap=overlap, **given))
        expected = by_scipy("istft", spectra, noverlap=overlap, **given)
        np.testing.assert_allclose(actual, expected, atol=1e-9)
    for frames in (2, 9):
        with pytest.raises(Failure):
            fetch(call(ga, "istft", LAZY, noise((9, frames), "c16"), noverlap=0, **given))


@pytest.mark.parametrize("size", [1e18, 1e-18])
@pytest.mark.parametrize("out", [NEW, LAZY], ids=["device", "reference"])
def test_spectra_span_the_range_of_floats(ga, check, noise, size, out):
    x = noise((2, 3000 if out == NEW else 90000)) * np.float32(size)
    check(call(ga, "welch", out, x), by_scipy("welch", x), "f4")
    x = x[:, :3000] * np.float32(size * 10)
    check(call(ga, "stft", out, x), by_scipy("stft", x), "c8")


@pytest.mark.parametrize("scale", [1e25, 1e-25])
def test_a_windows_scale_does_not_matter(ga, check, noise, scale):
    x, given = noise(601), {"nperseg": 24, "scaling": "density", "fs": 1e3}
    for name, dtype in [("stft", "c8"), ("welch", "f4")]:
        made = call(ga, name, LAZY, x, window=KAISER * scale, **given)
        check(made, by_scipy(name, x, window=KAISER, **given), dtype)


@pytest.mark.parametrize("given", [{}, {"nperseg": 24, "window": KAISER}], ids=described)
def test_a_signal_of_no_samples(ga, check, noise, given):
    for shape, axis in [((0,), 0), ((3, 0), 1), ((0, 3), 0)]:
        for name, dtype in [("stft", "c8"), ("welch", "f4")]:
            expected = by_scipy(name, noise(shape), axis=axis, **given)
            check(call(ga, name, NEW, noise(shape), (axis,), **given), expected, dtype)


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
