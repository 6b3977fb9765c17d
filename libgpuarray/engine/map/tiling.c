#include "engine/map/tiling.h"

#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "runtime/device/knobs.h"

enum {
    THIN = 16,            /* a set this short gets a tile of just its size */
    THIN_GPU_TILE = 4096, /* elements: thin tiles move one at a time */
    WORD_BYTES = 4,
};

/* A square tile, unless one set is shorter than its side: then the other takes up the room. */
static void shape_tile(ga_tiling *tile, int side, int area)
{
    const int64_t shorter = ga_lesser(tile->loaded_size, tile->stored_size);
    const int narrow = (int)ga_lesser(shorter <= THIN ? shorter : ga_pow2_above(shorter), side);
    const int wide = (int)ga_pow2_below(area / narrow);
    const bool stored_is_narrow = narrow < side && tile->stored_size == shorter;
    tile->loaded = stored_is_narrow ? wide : narrow;
    tile->stored = stored_is_narrow ? narrow : wide;
}

static int output_elements(const ga_stage *stage, int bytes)
{
    return (int)ga_larger(bytes / ga_dtype_bytes(stage->streams[ga_stage_out(stage)].dtype), 1);
}

static bool is_aligned(const ga_stage *stage, int axis, int bytes)
{
    const int elements = output_elements(stage, bytes);
    return ga_stage_aligned_run(stage, ga_stage_out(stage), axis, elements) == elements;
}

bool ga_lines_are_unaligned(const ga_stage *stage, int axis)
{
    return stage->streams[ga_stage_out(stage)].strides[axis] == 1 &&
           !is_aligned(stage, axis, GA_SECTOR_BYTES);
}

/* Short lines of bytes that follow one another can be stored in words across their ends. */
static bool try_joining(const ga_stage *stage, ga_tiling *tile)
{
    const int64_t area = (int64_t)tile->loaded * tile->stored, size = tile->stored_size;
    const int64_t length = size <= THIN ? size : ga_round_up(size, GA_WARP);
    tile->joined = ga_dtype_bytes(stage->streams[ga_stage_out(stage)].dtype) == 1 &&
                   tile->lines_follow && !tile->store_reads &&
                   !is_aligned(stage, tile->cell_axis - 1, WORD_BYTES) && length * GA_WARP <= area;
    if (tile->joined) {
        tile->loaded = (int)ga_lesser(tile->loaded, ga_pow2_below((area + area / 4) / length));
        tile->stored = (int)length;
    }
    return tile->joined;
}

static void lengthen_to(ga_tiling *tile, int64_t stored)
{
    const int area = tile->loaded * tile->stored;
    if (stored > tile->stored && stored <= area) {
        tile->loaded = (int)ga_pow2_below(area / stored);
        tile->stored = (int)stored;
    }
}

/* A sector that two groups share is slow to write, and a halo leaves none inside a line. A short
 * tile would be mostly halo, and a very long one shares few sectors anyway. */
static bool try_halo(const ga_stage *stage, ga_tiling *tile)
{
    const int64_t sector = output_elements(stage, GA_SECTOR_BYTES);
    if (!tile->stores_one_line || tile->stored_size < GA_LEAST_HALO_LINE ||
        tile->stored < 4 * sector || tile->stored > 64 * sector)
        return false;
    tile->halo = (int)sector;
    if (tile->stored_size >= 64 * sector)
        lengthen_to(tile, 8 * sector);
    return true;
}

static void suit_unaligned_lines(const ga_stage *stage, ga_tiling *tile, int side)
{
    if (try_joining(stage, tile) || try_halo(stage, tile))
        return;

    /* Each stored line has two partial sectors, so longer ones are better. */
    const int64_t wanted = tile->bytes == WORD_BYTES ? 128 : 256;
    if (tile->bytes <= WORD_BYTES && tile->loaded >= side && tile->stored >= side)
        lengthen_to(tile, ga_lesser(wanted, ga_pow2_above(tile->stored_size - GA_WARP)));
}

/* One slightly longer tile beats two, of which one is nearly empty. */
static int stretched(int extent, int64_t size)
{
    const bool nearly_fits = extent >= 4 * GA_WARP && size > extent && size <= extent + GA_WARP;
    return nearly_fits ? extent + GA_WARP : extent;
}

/* Elements under a word move a word at a time, and aligned bytes two words. */
static int widest_run(const ga_stage *stage, int stream, int axis)
{
    const int64_t bytes = ga_dtype_bytes(stage->streams[stream].dtype);
    if (stage->streams[stream].strides[axis] != 1)
        return 1;
    if (bytes == 1 && ga_stage_aligned_run(stage, stream, axis, 2 * WORD_BYTES) == 2 * WORD_BYTES)
        return 2 * WORD_BYTES;
    return (int)ga_larger(WORD_BYTES / bytes, 1);
}

static void choose_runs(const ga_stage *stage, ga_tiling *tile)
{
    const int loaded_axis = tile->first_stored - 1, stored_axis = tile->cell_axis - 1;
    const int load_run = widest_run(stage, tile->input, loaded_axis);
    if (tile->loaded % load_run == 0 && tile->loaded_size >= load_run &&
        (tile->loads_one_line || stage->shape[loaded_axis] % load_run == 0))
        tile->load_run = load_run;

    const int store_run = widest_run(stage, ga_stage_out(stage), stored_axis);
    const int64_t lengths = stage->shape[stored_axis] | tile->stored | store_run;
    if (tile->halo || tile->joined)
        tile->store_run = output_elements(stage, tile->joined ? 2 * WORD_BYTES : WORD_BYTES);
    else
        tile->store_run = ga_stage_aligned_run(stage, ga_stage_out(stage), stored_axis,
                                               (int)(lengths & -lengths));
}

/* Neighbours along a stored line lie a pitch apart, and must meet different banks. */
static int choose_pitch(const ga_tiling *tile)
{
    const int64_t banks = GA_GPU_LINE_BYTES / ga_larger(tile->bytes, WORD_BYTES);
    const int64_t lines_at_once = banks / ga_pow2_above((int64_t)tile->stored * tile->cell);
    const int pad = tile->loaded % 2 ? 0 : (int)ga_larger(lines_at_once, 1);
    return (tile->loaded + pad) * tile->cell;
}

static int choose_group(const ga_traits *traits, const ga_tiling *tile, bool is_thin)
{
    enum { LEAST = 64, LARGEST_JOINED = 128, LARGEST = 512, LONG_LINE = 256 };
    const int64_t runs = (int64_t)tile->loaded * tile->cell * tile->stored /
                         ga_lesser(tile->load_run, tile->store_run);
    const int per_word = tile->bytes >= WORD_BYTES ? 1 : tile->store_run > 1 || is_thin ? 2 : 4;
    const int per_item = per_word * ga_knob_value(traits->tuning, GA_KNOB_GPU_TILE_ITEMS);

    /* Joined lines are best in a small group, unless they are so long that its registers run out.
     */
    const int largest = tile->joined && tile->stored < LONG_LINE ? LARGEST_JOINED : LARGEST;
    return ga_group_size(traits, (int)ga_clamped(runs / per_item, LEAST, largest));
}

static void choose_gpu(const ga_traits *traits, const ga_stage *stage, ga_tiling *tile)
{
    enum { MOST_PER_ITEM = 32 };
    const int wanted_bytes = ga_knob_value(traits->tuning, GA_KNOB_GPU_TILE_BYTES);
    const int64_t room = ga_lesser(wanted_bytes, traits->local_bytes / 2) / tile->bytes;
    const int area = (int)ga_pow2_below(
        ga_lesser(room, (int64_t)MOST_PER_ITEM * traits->max_group_size) / tile->cell);
    const int side = 1 << (__builtin_ctz((unsigned)area) / 2);
    const bool is_thin = ga_lesser(tile->loaded_size, tile->stored_size) <= THIN;
    shape_tile(tile, side, is_thin ? (int)ga_lesser(area, THIN_GPU_TILE) : area);

    tile->load_run = tile->store_run = 1;
    if (tile->cell == 1) {
        if (ga_lines_are_unaligned(stage, tile->cell_axis - 1))
            suit_unaligned_lines(stage, tile, side);
        tile->loaded = stretched(tile->loaded, tile->loaded_size);
        tile->stored = tile->halo ? tile->stored : stretched(tile->stored, tile->stored_size);
        choose_runs(stage, tile);
    }

    tile->pitch = choose_pitch(tile);
    tile->group = choose_group(traits, tile, is_thin);

    /* Tiles that share sectors should run close in time, as all do if the short side comes first.
     */
    tile->loaded_first = 2 * tile->loaded_size <= tile->stored_size;
}

static void choose_cpu(const ga_traits *traits, ga_tiling *tile)
{
    const int words = ga_knob_value(traits->tuning, GA_KNOB_CPU_TILE_SIDE);
    const int side = tile->bytes <= WORD_BYTES ? words : words / 2;
    const int line = (int)(GA_CPU_LINE_BYTES / tile->bytes);
    shape_tile(tile, side, side * side);
    tile->load_run = tile->loaded;
    tile->store_run = tile->stored;
    tile->pitch = tile->loaded + (tile->loaded > line ? line : 0);
    tile->group = 1;
}

void ga_choose_tiling(const ga_traits *traits, const ga_stage *stage, ga_tiling *tile)
{
    if (traits->style == GA_STYLE_GPU)
        choose_gpu(traits, stage, tile);
    else
        choose_cpu(traits, tile);
}
