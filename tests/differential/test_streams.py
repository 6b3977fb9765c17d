"""Filters that remember: any cut of a signal into blocks gives the one result."""

import numpy as np
import oracle
import pytest
from filtering import along, counts, noise, random_cuts, run_in_blocks
from library import NEW, Failure
from scipy import signal

SLOW = pytest.mark.slow
SOS = signal.butter(8, 0.05, output="sos")


def open_filter(library, taps, axis, up=1, down=1):
    """With no taps, it has the sections."""
    if taps is None:
        return library.filter_sos(SOS, len(SOS), along(axis))
    with library.scope():
        return library.filter_fir(library.upload(taps), along(axis, up, down))


def filtered(x, taps, axis, up=1, down=1):
    x = oracle.widened(x)
    if taps is None:
        return signal.sosfilt(SOS, x, axis)
    count = -(-x.shape[axis] * up // down)
    return signal.upfirdn(np.r_[taps, np.zeros(up)], x, up, down, axis).take(range(count), axis)


def check_cuts(library, data, x, taps, axis, *rate):
    cuts = random_cuts(data, x.shape[axis])
    got = run_in_blocks(library, open_filter(library, taps, axis, *rate), x, axis, cuts)
    expected = filtered(x, taps, axis, *rate)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=0, atol=2e-6 * abs(expected).max())


@pytest.mark.parametrize(
    ("shape", "taps", "rate"),
    [((2, 3000), 61, (2, 3)), ((3000,), None, ()), pytest.param((40_000,), 700, (), marks=SLOW)],
    ids=str,
)
def test_any_cut_gives_the_whole_signals_result(library, seed, shape, taps, rate):
    data = np.random.default_rng(seed)
    check_cuts(library, data, noise(data, shape, "f4"), taps and noise(data, taps, "f4"), -1, *rate)


@SLOW
def test_random_streams(library, seed, numbers):
    for number in numbers(1):
        data = np.random.default_rng([seed, number])
        shape = [data.choice([1, 2, 8]) for _ in range(data.integers(1, 4))]
        axis = data.integers(len(shape))
        shape[axis] = round(2000 ** data.random())
        x = noise(data, shape, data.choice(["f4", "c8", "i2"]))
        taps = (
            noise(data, round(128 ** data.random()), data.choice(["f4", "c8"]))
            if number % 3
            else None
        )
        rate = () if taps is None else data.integers(1, 8, 2)
        print(number, x.shape, axis, np.shape(taps), rate)
        check_cuts(library, data, x, taps, axis, *rate)


@pytest.mark.parametrize(
    ("taps", "rate", "length"),
    [
        (61, (2, 3), 1000),
        (61, (2, 3), 7),
        (None, (), 1000),
        pytest.param(None, (), 100_000, marks=SLOW),
        pytest.param(700, (), 4096, marks=SLOW),
        pytest.param(700, (), 10_007, marks=SLOW),
    ],
    ids=str,
)
def test_a_steady_block_takes_two_launches_and_nothing_else(library, seed, taps, rate, length):
    data = np.random.default_rng(seed)
    taps, x = taps and noise(data, taps, "f4"), noise(data, (2, length), "f4")
    stream = open_filter(library, taps, -1, *rate)
    with library.scope():
        block = library.upload(x)
        for turn in range(9):
            before = counts(library)
            with library.scope():
                result = library.filter_run(NEW, stream, block)
                launches, *others = counts(library) - before
                last = library.download(result)
            assert turn < 3 or (1 <= launches <= 2 and not any(others))
    library.c.ga_filter_free(stream)
    expected = filtered(np.tile(x, 9), taps, -1, *rate)[:, -last.shape[1] :]
    np.testing.assert_allclose(last, expected, rtol=0, atol=2e-6 * abs(expected).max())


@pytest.mark.parametrize("taps", [61, None])
def test_a_refused_block_changes_nothing_and_a_reset_forgets(library, seed, taps):
    data = np.random.default_rng(seed)
    taps, rate = taps and noise(data, taps, "f4"), (2, 3) if taps else ()
    x = noise(data, (2, 2000), "f4")
    stream = open_filter(library, taps, -1, *rate)
    with library.scope():
        first, second = (library.upload(half) for half in np.split(x, 2, 1))
        wrong_out = library.upload(np.ones((2, 5), "f4"))
        with pytest.raises(Failure, match="the result has shape"):
            library.filter_run(wrong_out, stream, library.slice(first, "0"))
        got = [library.download(library.filter_run(NEW, stream, first))]
        for out, block, cause in [
            (wrong_out, second, "the result has shape"),
            (NEW, library.slice(second, ":1"), "other channels"),
            (NEW, library.upload(x.astype("c8")), "does not fit the f32"),
        ]:
            with pytest.raises(Failure, match=cause):
                library.filter_run(out, stream, block)
        got.append(library.download(library.filter_run(NEW, stream, second)))
        library.c.ga_filter_reset(stream)
        oracle.assert_same(library.download(library.filter_run(NEW, stream, first)), got[0])
    library.c.ga_filter_free(stream)
    np.testing.assert_allclose(np.hstack(got), filtered(x, taps, -1, *rate), rtol=0, atol=2e-5)
