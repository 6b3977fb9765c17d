"""IIR filters against SciPy's, whose own error in the same dtype sets the tolerance."""

import numpy as np
import pytest
from filtering import along, checked, counts, noise
from library import LAZY, NEW, NULL, operand
from numpy import nan
from scipy import signal

SLOW = pytest.mark.slow

DESIGNS = {
    "low-pass": signal.butter(8, 0.2, output="sos"),
    "narrow": signal.butter(8, 0.0005, output="sos"),
    "high-pass": signal.cheby1(8, 1, 0.001, "highpass", output="sos"),
    "resonant": signal.ellip(4, 1, 60, (0.3, 0.30005), "bandpass", output="sos"),
    "undamped": np.array([[1, 0, 0, 1, -1.99, 1], [1, 0, 0, 1, -1, 0]] + [[1, 0, 0, 1, 0, 0]] * 2),
}


def sosfilt(library, out, x, sos, axis=-1):
    sos = np.ascontiguousarray(sos, "f8")
    return library.sosfilt(out, x, sos, len(sos), along(axis))


def assert_as_accurate_as_scipy(got, x, sos, axis):
    assert (got.shape, got.dtype) == (x.shape, x.dtype)
    exact = signal.sosfilt(sos.astype("g"), x.astype(np.result_type(x, "g")), axis)
    scipys = signal.sosfilt(sos.astype(np.finfo(x.dtype).dtype), x, axis)
    assert abs(got - exact).max() <= 4 * max(
        abs(scipys - exact).max(), np.finfo(x.dtype).eps * abs(exact).max()
    )


def check(library, x, sos, axis=-1):
    with library.scope():
        got = checked(library, sosfilt(library, LAZY, library.upload(x), sos, axis))
    assert_as_accurate_as_scipy(got, x, sos, axis)


@pytest.mark.parametrize("dtype", ["f4", pytest.param("f8", marks=SLOW)])
@pytest.mark.parametrize("design", DESIGNS)
def test_one_long_channel_is_as_accurate_as_scipys(library, seed, design, dtype):
    library.need_fp64()
    check(library, noise(np.random.default_rng(seed), 100_000, dtype) + 1, DESIGNS[design])


@SLOW
@pytest.mark.parametrize(
    "sos",
    [
        signal.cheby1(32, 1, 0.5, output="sos"),
        np.array([[1, -2, 1, 1, 0, 0], [1, 0, 0, 1, -2, 1.0]] * 2),
    ],
    ids=["sharp", "cancelling"],
)
def test_sections_that_undo_each_other_are_not_cut_too_finely(library, seed, sos):
    library.need_fp64()
    check(library, noise(np.random.default_rng(seed), 100_000, "f8"), sos)


def test_a_large_table_is_uploaded_once(host):
    sos = signal.butter(64, 0.3, output="sos")
    with host.scope():
        x = host.upload(np.ones(5000, "f4"))
        for _ in range(2):
            before = counts(host)
            sosfilt(host, LAZY, x, sos)
            host.resample_poly(LAZY, x, along(0, 4410, 4799))
        assert not any(counts(host) - before)


@SLOW
@pytest.mark.parametrize(
    ("shape", "axis", "dtype"), [((3000, 3), 0, "c8"), ((2, 700, 37), 2, "f4")], ids=str
)
def test_channels_may_lie_either_way(library, seed, shape, axis, dtype):
    check(
        library,
        noise(np.random.default_rng(seed), shape, dtype),
        signal.butter(3, 0.1, output="sos"),
        axis,
    )


@SLOW
def test_random_filters(library, seed, numbers):
    for number in numbers(1):
        data = np.random.default_rng([seed, number])
        shape = [data.integers(1, 6) for _ in range(data.integers(1, 4))]
        axis = data.integers(len(shape))
        shape[axis] = round(60_000 ** data.random())
        sos = signal.cheby1(
            round(24 ** data.random()),
            1,
            0.9 * 0.001 ** data.random(),
            data.choice(["lowpass", "highpass"]),
            output="sos",
        )
        print(number, shape, axis, len(sos))
        check(library, noise(data, shape, data.choice(["f4", "f8", "c8", "c16"])), sos, axis)


def test_an_unstable_filter_and_a_nan_give_what_scipys_do(library):
    library.need_fp64()
    growing = np.array([[1, 0, 0, 1, -1.01, 0]] + [[1, 0, 0, 1, 0, 0]] * 3)
    late, spoiled = np.zeros(100_000, "f4"), np.ones(100_000, "f4")
    late[-1000], spoiled[70_000] = 1, nan
    for x, sos in [(late, growing), (late[::-1], growing), (spoiled, DESIGNS["low-pass"])]:
        with library.scope():
            got = checked(library, sosfilt(library, LAZY, library.upload(x), sos))
        np.testing.assert_allclose(got, signal.sosfilt(sos, x).astype("f4"), 1e-6)


@SLOW
def test_a_filter_fuses_and_works_in_place(library, seed):
    x, sos = noise(np.random.default_rng(seed), (40, 100), "f4"), DESIGNS["low-pass"][:1]
    with library.scope():
        on_device = library.upload(x)
        envelope = library.negative(LAZY, sosfilt(library, LAZY, library.abs(LAZY, on_device), sos))
        assert library.explain(on_device, envelope).count("\n") == 1
        tail = library.download(library.slice(envelope, ":, 60:90"))
        library.copy(on_device, operand(envelope))
        got = library.download(on_device)
    assert_as_accurate_as_scipy(-got, abs(x), sos, 1)
    np.testing.assert_allclose(tail, got[:, 60:90], 1e-6)


def test_integers_and_empty_signals_give_floats(host):
    sos = DESIGNS["low-pass"]
    with host.scope():
        empty = host.download(host.sosfilt(NEW, host.upload(np.ones((3, 0), "i2")), sos, 4, NULL))
        got = host.download(
            sosfilt(host, LAZY, host.upload(np.arange(50, dtype="i2")), sos), by_reference=True
        )
    assert (empty.shape, empty.dtype, got.dtype) == ((3, 0), "f4", "f4")
    np.testing.assert_allclose(got, signal.sosfilt(sos, np.arange(50)), 1e-5)
