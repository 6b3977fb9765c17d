/* The tile of a direct convolution on a GPU. What the kernel is built for depends on the filter
 * alone, and the tile's shape is an argument.
 *
 * For example, a 7 x 7 filter on a large image has 4 runs of 11 results across and 64 lines down,
 * so that 256 work-items make 44 x 64 results from 50 x 70 samples. */
#include "base/integer.h"
#include "engine/filter/fir.h"
#include "engine/hardware.h"

/* On an H200, runs of 9 or 13 were up to a tenth slower. */
enum { MOST_BLOCK = 8, MOST_RUN = 11, USUAL_BYTES = 24 << 10, MOST_BYTES = 48 << 10 };

typedef struct tile {
    const ga_fir *fir;
    bool has_samples; /* in local memory */
    int group, run, block;
    int64_t period; /* the phases that have work-items of their own */
    int64_t main_rows, blocks, tap_slots, local_bytes;

    int64_t lanes[GA_MAX_TILED_AXES]; /* work-items along each axis, for each phase */

    /* These follow from the lanes. */
    int64_t spans[GA_MAX_TILED_AXES], pitches[GA_MAX_TILED_AXES], result_pitches[GA_MAX_TILED_AXES];
} tile;

static int64_t results_along(const tile *t, int axis)
{
    return t->lanes[axis] * (axis == t->fir->main ? t->run * t->period : 1);
}

static int64_t product_of(const tile *t, const int64_t *extents)
{
    int64_t product = 1;
    for (int axis = 0; axis < t->fir->rank; axis++)
        product *= extents[axis];
    return product;
}

static int64_t tap_bytes(const tile *t)
{
    return ga_round_up(t->tap_slots * ga_dtype_bytes(t->fir->tap_dtype), GA_ACCESS_BYTES);
}

/* The main axis is the fastest in local memory. If it is in global memory too, each line's runs go
 * on through the banks where the last line's end. Otherwise an odd pitch suits the loads. */
static int64_t pitch_for(const tile *t, int64_t columns)
{
    const ga_fir *fir = t->fir;
    if (fir->main < fir->rank - 1 || ga_fir_resamples(fir) || t->lanes[fir->main] < 4)
        return columns | 1;
    const int64_t results = results_along(t, fir->main);
    return results + ga_round_up(columns - results, GA_WARP);
}

/* Lays the tile out, and returns the local memory that it needs. */
static int64_t lay_out(tile *t)
{
    const ga_fir *fir = t->fir;
    const int64_t columns =
        t->lanes[fir->main] * t->run + t->blocks * t->block - !ga_fir_resamples(fir);
    t->spans[fir->main] = columns * fir->advance;
    t->pitches[fir->main] = pitch_for(t, columns);
    int64_t samples = t->pitches[fir->main] * fir->advance,
            results = results_along(t, fir->main) | 1;
    for (int axis = fir->rank - 1; axis >= 0; axis--) {
        if (axis == fir->main)
            continue;
        t->spans[axis] = t->lanes[axis] + fir->taps[axis] - 1;
        t->pitches[axis] = samples;
        t->result_pitches[axis] = results;
        samples *= t->has_samples ? t->spans[axis] : 1;
        results *= t->lanes[axis];
    }
    const int64_t loaded =
        t->has_samples ? tap_bytes(t) + samples * ga_dtype_bytes(fir->sample_dtype) : 0;
    return ga_larger(loaded, results * ga_dtype_bytes(fir->dtype));
}

/* A tile that has this many runs along the main axis, and one result along the others. */
static int64_t bytes_with_runs(tile *t, int64_t runs)
{
    for (int axis = 0; axis < t->fir->rank; axis++)
        t->lanes[axis] = axis == t->fir->main ? runs : 1;
    return lay_out(t);
}

/* Long runs reuse more samples, but those of a decimation leave room for few work-items. */
static void choose_run(tile *t, int64_t most_bytes)
{
    enum { LEAST_ITEMS = 64 };
    const int64_t runs = ga_larger(ga_lesser(LEAST_ITEMS, t->group) / t->period, 1);
    t->run = 1;
    const bool is_large = 3 * bytes_with_runs(t, 1) > USUAL_BYTES || ga_fir_other_taps(t->fir) > 16;
    t->local_bytes = ga_lesser(is_large ? MOST_BYTES : USUAL_BYTES, most_bytes);
    t->run = ga_dtype_bytes(t->fir->dtype) > 8 ? MOST_RUN / 2 : MOST_RUN;
    const bool is_line = ga_fir_other_taps(t->fir) == 1;
    while (t->run > 1 && bytes_with_runs(t, is_line ? runs : 1) > t->local_bytes)
        t->run -= 2;
}

static tile describe(const ga_traits *traits, const ga_fir *fir)
{
    enum { MOST_PERIOD = 32, MOST_TAPS = MOST_BYTES, DRIVER_BYTES = 64 };
    const int64_t most_bytes = (ga_sure_local_bytes(traits) - DRIVER_BYTES) & -GA_ACCESS_BYTES;
    const int64_t row_terms = ga_divide_up(fir->most_terms, fir->advance);
    tile t = {fir, .group = ga_group_size(traits, GA_GROUP_SIZE), .period = fir->period,
              .main_rows = ga_lesser(fir->advance, fir->most_terms),
              .blocks = ga_divide_up(row_terms, MOST_BLOCK)};
    t.block = (int)ga_divide_up(row_terms, t.blocks);
    t.has_samples = fir->period <= ga_lesser(MOST_PERIOD, t.group) &&
                    fir->most_terms * ga_fir_other_taps(fir) <= MOST_TAPS;
    if (t.has_samples) {
        t.tap_slots =
            t.period * ga_fir_other_taps(fir) * t.main_rows * t.blocks * ga_pow2_above(t.block);
        choose_run(&t, most_bytes);
        t.has_samples = bytes_with_runs(&t, ga_larger(4 / t.period, 1)) <= t.local_bytes;
    }
    if (!t.has_samples) {
        t.run = t.block = 1;
        t.period = t.blocks = t.main_rows = 1;
        t.local_bytes = ga_lesser(3 * ga_dtype_bytes(fir->dtype) * GA_GROUP_SIZE, most_bytes);
    }
    bytes_with_runs(&t, 1);
    return t;
}

/* The output's fastest axis grows until it fills a line of the cache, and then the axis whose halo
 * weighs most. Returns GA_NONE if all are full. */
static int neediest_axis(const tile *t, const bool *is_full)
{
    const ga_fir *fir = t->fir;
    int neediest = GA_NONE;
    double most = -1;
    for (int axis = fir->rank - 1; axis >= 0; axis--) {
        if (is_full[axis])
            continue;
        const int64_t results = results_along(t, axis);
        if (axis == fir->rank - 1 && results < GA_WARP)
            return axis;
        const double need = (double)(fir->taps[axis] - 1) / (double)results;
        neediest = need > most ? axis : neediest;
        most = need > most ? need : most;
    }
    return neediest;
}

/* Up to doubles the work-items along an axis. Returns false if it cannot have more. */
static bool grow(tile *t, int axis)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every axis has a work-item */
    const int64_t before = t->lanes[axis], each = results_along(t, axis) / before;
    const int64_t room = t->group / t->period / (product_of(t, t->lanes) / before);
    t->lanes[axis] =
        ga_lesser(ga_lesser(2 * before, room), ga_divide_up(t->fir->results[axis], each));
    while (lay_out(t) > t->local_bytes && t->lanes[axis] > before)
        t->lanes[axis]--;
    return t->lanes[axis] > before;
}

/* ---- Walks through a tile: see fir_gpu.cl ---- */

enum { AXIS, SPAN, SECTION, BASES, WALK_PARAMETERS = BASES + GA_MAX_TILED_AXES };

/* A warp has neighbouring elements of the fastest axis. Along the main one, a walk goes by whole
 * multiples of `unit`. Returns about how many instructions it takes. */
static int64_t lay_out_walk(const tile *t, const int64_t *spans, int axis, int64_t unit, int batch,
                            int64_t *walk)
{
    enum { START_COST = 5 }; /* in elements */
    const int64_t others = product_of(t, spans) / spans[axis];
    const int64_t least = axis == t->fir->rank - 1 ? GA_WARP : 1;
    unit = axis == t->fir->main ? unit : 1;
    const int64_t wanted = ga_lesser(ga_larger(t->group / others, least), spans[axis]);
    const int64_t lanes = ga_larger(wanted / unit, 1) * unit;
    memcpy(walk + BASES, spans, (size_t)t->fir->rank * sizeof *spans);
    walk[BASES + axis] = lanes;
    walk[AXIS] = axis;
    walk[SPAN] = spans[axis];
    walk[SECTION] = others * lanes;
    return ga_divide_up(walk[SECTION], t->group) *
           (START_COST + ga_round_up(ga_divide_up(spans[axis], lanes), batch));
}

static void define_walk(ga_kernel_builder *builder, const tile *t, const char *name,
                        const int64_t *spans, int64_t unit, int batch)
{
    int64_t walk[WALK_PARAMETERS], least = INT64_MAX;
    int best = 0;
    for (int axis = t->fir->rank - 1; axis >= 0; axis--) {
        const int64_t cost = lay_out_walk(t, spans, axis, unit, batch, walk);
        best = cost < least ? axis : best;
        least = ga_lesser(least, cost);
    }
    lay_out_walk(t, spans, best, unit, batch, walk);
    ga_builder_parameters(builder, name, walk, BASES + t->fir->rank);
}

/* ---- The kernel's share ---- */

/* A work-item loads all its samples at once, if they are not too many. */
static int choose_batch(const tile *t)
{
    enum { MOST_BYTES_AT_ONCE = 96 };
    const int64_t share = t->run * t->fir->advance / t->period;
    const int64_t with_halo = ga_fir_other_taps(t->fir) > 1 ? share * 3 / 2 : share + 2;
    return (int)ga_clamped(with_halo, 4, MOST_BYTES_AT_ONCE / ga_dtype_bytes(t->fir->sample_dtype));
}

int ga_fir_tile_on_gpu(ga_kernel_builder *builder, ga_fir *fir)
{
    tile t = describe(builder->planner->traits, fir);
    bool is_full[GA_MAX_TILED_AXES] = {false};
    for (int axis; (axis = neediest_axis(&t, is_full)) != GA_NONE;)
        is_full[axis] = !grow(&t, axis);
    for (int axis = 0; axis < fir->rank; axis++)
        fir->tile_results[axis] = results_along(&t, axis);

    const int64_t rows = t.main_rows * ga_fir_other_taps(fir);
    ga_builder_define(builder, "HAS_TILE", t.has_samples);
    ga_builder_define(builder, "RUN_RESULTS", t.run);
    ga_builder_define(builder, "BLOCK", t.block);
    ga_builder_define(builder, "BLOCK_PITCH", ga_pow2_above(t.block));
    ga_builder_define(builder, "LOCAL_BYTES", t.local_bytes);
    ga_builder_define(builder, "COMPENSATES",
                      (int64_t)ga_fir_roundings(fir) * t.block + rows * t.blocks >
                          GA_PLAIN_ROUNDINGS);
    ga_builder_define(builder, "IS_SHORT",
                      ga_fir_roundings(fir) * t.block * rows * t.blocks <= GA_PLAIN_ROUNDINGS);
    ga_builder_define(builder, "FEW_BLOCKS", t.blocks <= 2 ? t.blocks : 0);
    ga_builder_define(builder, "BATCH", choose_batch(&t));
    if (t.has_samples)
        define_walk(builder, &t, "LOAD_WALK", t.spans, fir->advance, choose_batch(&t));
    define_walk(builder, &t, "STORE_WALK", fir->tile_results, 1, t.run);
    ga_builder_parameters(builder, "PITCHES", t.pitches, fir->rank);
    ga_builder_parameters(builder, "RESULT_PITCHES", t.result_pitches, fir->rank);
    ga_builder_parameter(builder, "RUNS", t.lanes[fir->main]);
    ga_builder_parameter(builder, "ROWS", rows);
    ga_builder_parameter(builder, "MAIN_ROWS", t.main_rows);
    ga_builder_parameter(builder, "BLOCKS", t.blocks);
    ga_builder_parameter(builder, "TAP_SLOTS", t.tap_slots);
    ga_builder_parameter(builder, "TILE_START", tap_bytes(&t) / GA_ACCESS_BYTES);
    return t.group;
}
