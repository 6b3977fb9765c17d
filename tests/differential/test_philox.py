"""Random numbers: the generator's known answers, their distributions, and their bits."""

import ctypes
import zlib
from ctypes import c_int64

import numpy as np
import oracle
import pytest
from library import LAZY, NEW, Rng, operand
from scipy import stats

SLOW = pytest.mark.slow


def draw(library, name, dtype, shape, rng, *limits, out=NEW):
    function = getattr(library, f"random_{name}")
    limits = map(c_int64, limits)
    return function(out, library.queue, np.dtype(dtype), shape, *limits, ctypes.pointer(rng))


def drawn(library, *arguments):
    with library.scope():
        return library.download(draw(library, *arguments))


def philox(counter, key):
    """The paper's generator on four words and two."""
    (a, b, c, d), (low, high) = counter, key
    for _ in range(10):
        first, second = 0xD2511F53 * a, 0xCD9E8D57 * c
        a, b, c, d = (
            (second >> 32) ^ b ^ low,
            second % 2**32,
            (first >> 32) ^ d ^ high,
            first % 2**32,
        )
        low, high = (low + 0x9E3779B9) % 2**32, (high + 0xBB67AE85) % 2**32
    return [a, b, c, d]


def test_the_generator_gives_the_published_answers(library):
    """Random123's three vectors hold the model, as two of them have counters past 64 bits."""
    ones, pi = 2**32 - 1, [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344, 0xA4093822, 0x299F31D0]
    assert philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert philox([ones] * 4, [ones] * 2) == [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]
    assert philox(pi[:4], pi[4:]) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]
    for seed, counter in [(0, 0), (pi[5] << 32 | pi[4], ones), (2**64 - 1, 2**64 - 1)]:
        blocks = [(counter + k) % 2**64 for k in range(2)]
        words = [philox([k % 2**32, k >> 32, 0, 0], [seed % 2**32, seed >> 32]) for k in blocks]
        got = drawn(library, "integers", "u4", (2, 4), Rng(seed, counter), 0, 2**32)
        assert got.tolist() == words


@pytest.mark.parametrize(
    ("name", "dtype", "checksum"),
    [
        ("uniform", "f4", 0xA588F57A),
        ("normal", "f4", 0x4F58610F),
        ("normal", "c16", 0xA0E69EBD),
        pytest.param("uniform", "f2", 0xB810D18F, marks=SLOW),
        pytest.param("uniform", "f8", 0x9B5CCD54, marks=SLOW),
        pytest.param("normal", "f8", 0xB2EFC34C, marks=SLOW),
        pytest.param("normal", "c8", 0xFBB73AA1, marks=SLOW),
    ],
)
def test_floats_have_their_distribution_and_the_same_bits_on_every_device(
    library, name, dtype, checksum
):
    with library.scope():
        recipe = draw(library, name, dtype, (40_000,), Rng(2026), out=LAZY)
        got, exact = library.download(recipe), library.download(recipe, by_reference=True)
    oracle.assert_same(got, exact, (name == "normal") * 4 * np.finfo(dtype).eps * abs(exact))
    parts = np.sqrt(2) * got.view(got.real.dtype) if dtype[0] == "c" else got
    assert stats.kstest(parts, {"normal": "norm"}.get(name, name)).pvalue > 0.001
    assert abs(np.corrcoef(parts[::2], parts[1::2])[0, 1]) < 0.03
    if np.finfo(dtype).bits == 64 and name == "normal" and "llvmpipe" in library.device_label():
        pytest.skip("llvmpipe's fma of doubles rounds twice")
    found = zlib.crc32(got.tobytes())
    assert found == checksum


def test_a_word_of_nearly_all_ones_is_below_one(library):
    """This block's first word has 25 leading ones, which rounding would carry up to 1."""
    counter = 38_471_471
    assert philox([counter, 0, 0, 0], [0, 0])[0] >> 7 == 2**25 - 1
    assert drawn(library, "uniform", "f4", (4,), Rng(0, counter))[0] == 1 - 2**-24


@pytest.mark.parametrize(("low", "count"), [(2**40, 3), (-5, 3 * 2**30), (-(2**63), 3 * 2**62)])
def test_integers_have_no_bias(library, low, count):
    """With no second attempts, the last two ranges would give a half of multiples of 3."""
    with library.scope():
        recipe = draw(library, "integers", "i8", (30_000,), Rng(1), low, low + count, out=LAZY)
        got = library.download(recipe)
        oracle.assert_same(got, library.download(recipe, by_reference=True))
    offsets = got.view("u8") - np.uint64(low % 2**64)
    assert offsets.max() < count
    for thirds in (offsets % 3, offsets // (count // 3)):
        assert stats.chisquare(np.bincount(thirds.astype(int))).pvalue > 0.001


def test_calls_go_on_where_the_last_ended_and_a_recipe_holds_its_numbers(library):
    whole, rng = drawn(library, "normal", "f4", (40_000,), Rng(7)), Rng(7)
    with library.scope():
        first = draw(library, "normal", "f4", (100, 199), rng, out=LAZY)
        assert rng.counter == 19_900 // 4
        oracle.assert_same(drawn(library, "normal", "f4", (20_100,), rng), whole[19_900:])
        turned = library.slice(library.permute(first, (1, 0)), "::-2, 1:")
        fused = library.add(NEW, operand(turned), operand(1))
        oracle.assert_same(
            library.download(fused), whole[:19_900].reshape(100, 199).T[::-2, 1:] + 1
        )


def test_a_monte_carlo_sum_stores_no_numbers(library):
    rng = Rng(3)
    with library.scope():
        x, y = (draw(library, "uniform", "f4", (1 << 20,), rng, out=LAZY) for _ in range(2))
        radius = library.hypot(LAZY, operand(x), operand(y))
        inside = library.count_nonzero(LAZY, library.less(LAZY, operand(radius), operand(1)), (0,))
        assert "map" not in library.explain(NEW, inside)
        assert library.download(inside) / 2**18 == pytest.approx(np.pi, abs=0.006)
