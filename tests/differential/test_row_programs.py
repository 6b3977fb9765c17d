"""Named recipes: their values, and what their plans cost. Plans are free, so those are tried at
full sizes, and values at small ones."""

import ctypes
from contextlib import contextmanager
from ctypes import c_int64

import numpy as np
import oracle
import programs
import pytest
from delivery import (
    COUNT_LAUNCHES,
    ONE_LAUNCH,
    OVER_ROWS,
    Cost,
    assert_same_outline,
    cost_of,
    deliver,
    report,
)
from graph import Graph
from library import LAZY, NEW, Failure, operand, operands
from programs import PROGRAMS, channels, power, reducer_of

SLOW = pytest.mark.slow
ROWS = 11  # more than one group of a CPU's lanes, and not a multiple of any
SIZES = [(1, 64), (11, 16), (1000, 1024), (37, 1000), (64, 243), (5, 97), (300, 509)]

# A kernel takes seconds to build, so a program runs in the quick tier only in the styles here.
QUICK = {
    "cpu": ("softmax", "denoise", "max_hold", "peak_and_bin", "centred_transform"),
    "gpu": ("standardise", "normalised_spectrum", "channelizer", "waterfall", "spectrum_and_peak"),
}


@contextmanager
def graph_of(library, on_device=False, swapping=0):
    graph = Graph(library, "named", on_device, swapping)
    try:
        with library.scope():
            yield graph
    except (AssertionError, Failure) as failure:
        raise pytest.fail.Exception(report(graph, failure), pytrace=False) from None


def check_plan(library, make, most):
    with graph_of(library) as g:
        deliver(g, make(g), most)
        with graph_of(library, swapping=1) as swapped:
            deliver(swapped, make(swapped), most)
        assert_same_outline(g.plan, swapped.plan)


def check_values(library, make, most):
    with graph_of(library, on_device=True) as g:
        deliver(g, make(g), most)


def launches_of(library, make):
    with graph_of(library) as g:
        return cost_of(library.explain(NEW, make(g).handle)).launches


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_has_its_promised_plan(library, name):
    program = PROGRAMS[name]
    for size in SIZES:
        check_plan(library, lambda g, size=size: program.make(g, *size), program.most)


@pytest.mark.parametrize(
    ("library", "name"),
    [
        pytest.param(style, name, id=f"{style}_style-{name}", marks=() if name in quick else SLOW)
        for style, quick in QUICK.items()
        for name in PROGRAMS
    ],
    indirect=["library"],
)
def test_a_program_is_right(library, name):
    program = PROGRAMS[name]
    check_values(library, lambda g: program.make(g, ROWS, program.length), program.most)


@pytest.mark.parametrize("name", programs.IN_PLACE)
def test_an_output_over_an_input_costs_a_copy_at_most(library, name):
    program = programs.IN_PLACE[name]
    check_plan(library, lambda g: program.make(g, 300, program.length), program.most)


# ---- Reductions ----


@pytest.mark.parametrize("name", oracle.REDUCTIONS)
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_reduction_along_a_spectrum_is_one_launch(library, name, axis):
    def spectrum(g):
        return g.abs(g.rfft(g.input("f4", 30, 128, 17), (axis,)))

    def broadcast_back(g):
        y = spectrum(g)
        return y - g.astype(reducer_of(g, name, y, axis, True), "f4")

    check_plan(library, lambda g: reducer_of(g, name, spectrum(g), axis, False), ONE_LAUNCH)
    check_plan(library, broadcast_back, ONE_LAUNCH)


@pytest.mark.parametrize("name", oracle.REDUCTIONS)
def test_a_reduction_over_rows_stores_no_spectra(library, name):
    rows, n = 1 << 17, 256
    most = Cost(launches=3, transforms=1, temporary_bytes=rows * n * 4 // 8)
    check_plan(library, lambda g: reducer_of(g, name, power(g, rows, n), 0, False), most)


@SLOW
@pytest.mark.parametrize("name", ["var", "argmax"])
def test_partial_results_over_many_rows_merge(library, name):
    check_values(library, lambda g: g.reduce(name, power(g, 3001, 8), 0), OVER_ROWS)


@pytest.mark.parametrize("axes", [(1, 2, 3), (0, 1)], ids=str)
def test_reduced_axes_that_lie_end_to_end_make_one_row(library, axes):
    def make(g):
        x = g.input("f4", 5, 3, 6, 10)
        place = g.astype(g.reduce("argmax", x, *axes, keepdims=True), "f4")
        return x - g.reduce("mean", x, *axes, keepdims=True) + place

    check_values(library, make, ONE_LAUNCH)


def test_a_sum_across_two_spectra_is_one_launch(library):
    def make(g):
        return g.reduce("sum", g.abs2(g.fft(g.input("c8", 1024, 2, 256))), 1)

    check_plan(library, make, ONE_LAUNCH)


@pytest.mark.parametrize("taps", [2, 4, 8, 16, 32])
def test_a_short_sum_joins_the_transform_after_it(library, taps):
    def of_frames(g):
        return g.fft(g.reduce("sum", g.input("f4", 99, taps, 256) * g.input("f4", taps, 256), 1))

    check_plan(library, of_frames, ONE_LAUNCH)
    check_plan(library, lambda g: channels(g, 500, 1024, taps), ONE_LAUNCH)


def statistics(shape, axes):
    def make(g):
        x = g.input("f4", *shape)
        return [g.reduce(name, x, *axes) for name in ("min", "max", "mean", "var")]

    return make


@pytest.mark.parametrize("axes", [(0,), (1,), (0, 1)], ids=str)
@pytest.mark.parametrize("shape", [(7, 9), (2048, 2048), (3, 1 << 20)], ids=str)
def test_several_reductions_share_a_launch_and_their_merge(library, shape, axes):
    check_plan(library, statistics(shape, axes), Cost(launches=2))


@SLOW
def test_several_reductions_of_a_whole_array_are_right(library):
    check_values(library, statistics((701, 500), (0, 1)), Cost(launches=2))


# ---- Planes ----


def filtered_plane(dtype, *plane):
    def make(g):
        x = g.input(dtype, 3, *plane)
        forward, inverse = (g.fft, g.ifft) if x.is_complex else (g.rfft, g.irfft)
        y = forward(x, (1, 2))
        return inverse(y * g.input("c8", *y.shape[1:]), (1, 2), plane)

    return make


def cost_of_a_small_plane(library):
    return ONE_LAUNCH if library.style == "gpu" else Cost(launches=3)


@pytest.mark.parametrize("dtype", ["c8", "f4"])
@pytest.mark.parametrize("plane", [(8, 8), (32, 32), (24, 40), (15, 9)], ids=str)
def test_a_small_plane_is_one_launch_on_a_gpu(library, dtype, plane):
    most, name = cost_of_a_small_plane(library), "fft" if dtype == "c8" else "rfft"
    check_plan(library, lambda g: g.transform(name, g.input(dtype, 100, *plane), (1, 2)), most)
    check_plan(library, filtered_plane(dtype, *plane), most)


@SLOW
def test_a_small_plane_is_filtered_rightly(library):
    check_values(library, filtered_plane("f4", 6, 8), cost_of_a_small_plane(library))


@pytest.mark.parametrize("side", [32, pytest.param(64, marks=SLOW), pytest.param(128, marks=SLOW)])
def test_square_planes_are_right(library, side):
    most = ONE_LAUNCH if (library.style, side) == ("gpu", 32) else Cost(launches=2)
    check_values(library, lambda g: g.fft(g.input("c8", 3, side, side), (1, 2)), most)


def masked_coils(side):
    def make(g):
        def centred(transform, x):
            return g.fftshift(transform(g.ifftshift(x, 1, 2), (1, 2)), 1, 2)

        coils = g.input("c8", 4, side, side)
        sampled = centred(g.fft, g.input("c8", side, side) * coils) * g.input("f4", side, side)
        return centred(g.ifft, sampled) * g.conj(coils)

    return make


@pytest.mark.parametrize("side", [15, 256, 320])
def test_shifts_add_no_pass_to_a_plane_and_back(library, side):
    check_plan(library, masked_coils(side), Cost(launches=3))


@pytest.mark.parametrize("n", [15, 64])
def test_shifts_that_undo_each_other_move_nothing(library, n):
    def make(g):
        shifted = g.fftshift(g.fft(g.input("c8", ROWS, n)), 1)
        return g.ifft(g.ifftshift(shifted * g.input("f4", n), 1))

    with graph_of(library, on_device=n == 15) as g:
        deliver(g, make(g), ONE_LAUNCH)
    assert "shuffle" not in g.plan


@SLOW
def test_a_shifted_plane_and_back_is_right(library):
    check_values(library, masked_coils(9), Cost(launches=3))


# ---- What is stored, and what runs once ----


def sums_plus_a_bin(rows, n):
    def make(g):
        x, z = g.input("f4", rows, n), g.input("c8", rows, n)
        return g.reduce("sum", x, 1) + g.abs(g.fft(z)[:, 3])

    return make


def test_of_two_cuts_the_smaller_is_taken(library):
    check_plan(library, sums_plus_a_bin(4096, 1024), Cost(2, 1, temporary_bytes=16 << 10))


def over_the_highest_peak(rows, n):
    def make(g):
        p = power(g, rows, n)
        return p / g.reduce("max", p, 0, 1)

    return make


def test_a_stored_spectrum_is_not_transformed_again(library):
    check_plan(library, over_the_highest_peak(4096, 1024), Cost(transforms=1))


@SLOW
@pytest.mark.parametrize("make", [sums_plus_a_bin, over_the_highest_peak])
def test_recipes_that_are_cut_are_right(library, make):
    check_values(library, make(ROWS, 8), Cost(transforms=1))


def long_convolution(length):
    return lambda g: g.convolve(g.input("f4", length), g.input("f4", 101), 0)


def long_scan(length):
    return lambda g: g.scan("sum", g.input("f4", length))


# The long work, its ending, and the small launches that this may add, as for a border.
LIGHT_ENDINGS = {
    "abs_of_a_convolution": (long_convolution, lambda g, x: g.abs(x), 0),
    "pad_of_a_scan": (long_scan, lambda g, x: g.pad(x, 1, 0), 1),
}


@pytest.mark.parametrize("name", LIGHT_ENDINGS)
def test_light_work_on_a_long_result_adds_no_pass(library, name):
    long, ending, small_launches = LIGHT_ENDINGS[name]
    make = long(1 << 20)
    most = Cost(launches=launches_of(library, make) + small_launches, temporary_bytes=1 << 18)
    check_plan(library, lambda g: ending(g, make(g)), most)


@SLOW
@pytest.mark.parametrize("name", LIGHT_ENDINGS)
def test_light_work_on_a_long_result_is_right(library, name):
    long, ending, _ = LIGHT_ENDINGS[name]
    check_values(library, lambda g: ending(g, long(100003)(g)), Cost(temporary_bytes=1 << 16))


def test_a_put_computes_its_indices_once(library):
    """They alone are made from an i16 array, so one line of the plan should name that dtype."""
    steps = np.random.default_rng(0).integers(0, 3, 200).astype("i2")
    values, expected = np.arange(200, dtype="f4"), np.zeros(400, "f4")
    with library.scope():
        dst, given = library.upload(expected), library.upload(values)
        indices = library.cumulative_sum(LAZY, library.upload(steps), 0)
        plan = library.explain_put(dst, indices, given)
        np.put(expected, np.cumsum(steps), values)
        oracle.assert_same(library.download(library.put(dst, indices, operand(given))), expected)
    assert sum("i16" in line for line in plan.splitlines()) == 1, plan


def test_an_addition_at_places_has_the_launches_of_its_plan(library):
    with library.scope():
        dst, indices = library.upload(np.zeros(5, "i4")), library.upload(np.array([1, 1, 4]))
        plan = library.plan_from(library.c.ga_explain_add_at, dst, indices, operand(7))
        assert not library.download(dst).any()
        before = library.c.ga_counter(library.queue, COUNT_LAUNCHES)
        assert library.download(library.add_at(dst, indices, operand(7))).tolist() == [
            0,
            14,
            0,
            0,
            7,
        ]
        assert (
            library.c.ga_counter(library.queue, COUNT_LAUNCHES) - before == cost_of(plan).launches
        )


# ---- Saving ----

COUNT_BYTES_IN_USE, QUEUE_TIMED = 6, 1
SAVED_BYTES, SPARE_BYTES = 48 << 20, 16 << 20


class ProfileRow(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("count", c_int64),
        ("nanoseconds", c_int64),
        ("bytes", c_int64),
    )


@contextmanager
def little_memory_to_spare(library):
    context = library.queue_context(library.queue)
    library.c.ga_queue_trim(library.queue)
    budget = library.c.ga_counter(library.queue, COUNT_BYTES_IN_USE) + SPARE_BYTES
    library.require(library.c.ga_context_set_budget(context, c_int64(budget)) == 0)
    try:
        yield
    finally:
        library.c.ga_context_set_budget(context, c_int64(0))


def bytes_moved_to_save(library, path, recipe):
    """By kernels. The transfers are left out."""
    timed = library.queue_new(library.queue_context(library.queue), 0, QUEUE_TIMED)
    library.require(library.c.ga_profile_start(timed) == 0)
    try:
        library.require(library.c.ga_save(bytes(path), library.on_queue(recipe, timed)) == 0)
    finally:
        profile = library.profile_stop(timed)
        library.c.ga_queue_free(timed)
    row_at = ctypes.CFUNCTYPE(ctypes.POINTER(ProfileRow), ctypes.c_void_p, ctypes.c_int)(
        ("ga_profile_row_at", library.c)
    )
    moved, index = 0, 0
    while row := row_at(profile, index):
        moved += 0 if b"host" in row.contents.name else row.contents.bytes
        index += 1
    library.c.ga_profile_free(profile)
    return moved


def lazy_concat(library, x, value):
    parts = [library.slice(x, "1000:"), library.negative(LAZY, library.slice(x, ":1000"))]
    return library.concat(LAZY, operands(parts), 0), np.concatenate([value[1000:], -value[:1000]])


def seventy_adds(library, x, value):
    for number in range(70):
        x = library.add(LAZY, operand(x), operand(number))
    return x, value + sum(range(70))


@SLOW
@pytest.mark.parametrize("make", [lazy_concat, seventy_adds])
def test_saving_a_recipe_takes_linear_work_and_room_for_a_piece(host, tmp_path, make):
    value, path = np.arange(SAVED_BYTES // 4, dtype="i4"), tmp_path / "saved.npy"
    with host.scope():
        recipe, expected = make(host, host.upload(value), value)
        with little_memory_to_spare(host):
            moved = bytes_moved_to_save(host, path, recipe)
    oracle.assert_same(np.load(path), expected)
    assert SAVED_BYTES <= moved <= 6 * SAVED_BYTES
