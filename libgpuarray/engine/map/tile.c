#include "engine/map/tile.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/blueprint.h"
#include "engine/knob.h"
#include "kernels/embedded.h"

static const ga_kernel_files files[] = {
    {"tile", GA_STYLE_GPU, {ga_cl_map_tile, ga_cl_map_tile_gpu}},
    {"tile", GA_STYLE_CPU, {ga_cl_map_tile, ga_cl_map_tile_cpu}},
};

enum {
    LINE_BYTES = 64,   /* neighbours this far apart gain nothing from being read together */
    LEAST_SIZE = 1024, /* smaller arrays are not worth a kernel of their own */
    WARP = 32,
    SECTOR_BYTES = 32, /* the least that memory moves */
    BANK_BYTES = 128,  /* one word of each bank of local memory */
};

bool ga_find_crossing(const ga_traits *traits, const ga_stage *stage, ga_crossing *crossing)
{
    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->result);
    const int inner = stage->rank - 1;
    if (stage->rank < 2 || ga_stage_size(stage, GA_ROLE_KEPT) < LEAST_SIZE)
        return false;
    if (stage->rank >= GA_MAX_RANK) /* no room for the axis of a cell */
        return false;

    for (int end = stage->rank; end >= inner && end >= 2; end--) {
        ga_streams crossed = 0, straight = 0;
        for (int k = 0; k < stage->stream_count; k++) {
            const int64_t *strides = stage->streams[k].strides;
            const int fastest = ga_stage_fastest_axis(stage, k, end);
            if (!(inputs & GA_STREAM_BIT(k)) || strides[end - 1] == 0 ||
                stage->streams[k].memory.kind == GA_MEMORY_NONE)
                continue;
            const int64_t gap =
                ga_magnitude(strides[fastest]) * ga_dtype_bytes(stage->streams[k].dtype);
            if (fastest == end - 1)
                straight |= GA_STREAM_BIT(k);
            else if (gap < knob("K_CELL", LINE_BYTES))
                crossed |= GA_STREAM_BIT(k);
        }
        const int stream = ga_stage_main_stream(stage, crossed);
        if (stream != GA_NONE) {
            *crossing = (ga_crossing){stream, ga_stage_fastest_axis(stage, stream, end), end - 1,
                                      end == inner, straight};
            return true;
        }
        const int64_t cell_bytes =
            stage->shape[inner] * ga_dtype_bytes(stage->streams[stage->out].dtype);
        if (traits->style == GA_STYLE_CPU || cell_bytes >= knob("K_CELL", LINE_BYTES))
            break;
    }
    return false;
}

/* The value that goes through the tile: the last that needs the crossing input and no straight one.
 */
static int find_crossing_value(const ga_stage *stage, const ga_crossing *crossing)
{
    for (int value = stage->result;; value--) {
        const ga_streams streams = ga_stage_streams_of(stage, GA_NONE, value);
        if (streams & GA_STREAM_BIT(crossing->stream) && !(streams & crossing->straight))
            return value;
    }
}

/* While tiles would be poorly filled, adds the stream's next fastest free axis to a set. */
static void widen_set(ga_stage *stage, int stream, ga_role role, int64_t side)
{
    for (;;) {
        const int64_t size = ga_stage_size(stage, role);
        if (8 * size >= 7 * ga_round_up(size, side))
            return;
        const int64_t *strides = stage->streams[stream].strides;
        int next = GA_NONE;
        for (int axis = 0; axis < stage->rank; axis++)
            if (stage->roles[axis] != role && stage->roles[axis] != GA_ROLE_CELL && strides[axis] &&
                (next == GA_NONE || ga_magnitude(strides[axis]) < ga_magnitude(strides[next])))
                next = axis;
        if (next == GA_NONE || stage->roles[next] != GA_ROLE_KEPT)
            return;
        stage->roles[next] = role;
    }
}

/* Orders a set's axes as its own side of the tile walks them. */
static void sort_set(ga_stage *stage, int stream, int first, int end)
{
    const int64_t *strides = stage->streams[stream].strides;
    for (int axis = first + 1; axis < end; axis++)
        for (int at = axis; at > first && ga_magnitude(strides[at]) > ga_magnitude(strides[at - 1]);
             at--)
            ga_stage_move_axis(stage, at, at - 1);
}

static bool is_one_line(const ga_stage *stage, ga_streams streams, int first, int end)
{
    while (first + 1 < end && ga_stage_continues(stage, streams, first))
        first++;
    return first + 1 == end;
}

typedef struct tiling {
    int first_loaded, first_stored, cell_axis;
    int64_t loaded_size, stored_size;
    int loaded, stored, cell; /* the tile's extents */
    int load_run, store_run, pitch, group;
    bool peeled, loads_one_line, stores_one_line;
} tiling;

/* A square tile, unless one set is shorter than its side: then the other takes up the room. */
static void shape_tile(tiling *tile, int side, int area)
{
    enum { EXACT = 16 };
    const bool loaded_is_short = tile->loaded_size < tile->stored_size;
    const int64_t shorter = loaded_is_short ? tile->loaded_size : tile->stored_size;
    const int narrow = (int)ga_lesser(shorter <= EXACT ? shorter : ga_pow2_above(shorter), side);
    const int wide = (int)ga_pow2_below(area / narrow);
    const bool swap = narrow < side ? loaded_is_short : knob("K_TSWAP", 1);
    tile->loaded = swap ? narrow : wide;
    tile->stored = swap ? wide : narrow;
}

static void choose_gpu_runs(const ga_stage *stage, const ga_crossing *crossing, tiling *tile)
{
    const ga_stream *input = &stage->streams[crossing->stream];
    const int loaded_axis = tile->first_stored - 1, stored_axis = tile->cell_axis - 1;
    const int64_t input_bytes = ga_dtype_bytes(input->dtype);
    const int64_t out_bytes = ga_dtype_bytes(stage->streams[stage->out].dtype);
    tile->load_run = tile->store_run = 1;
    if (tile->cell > 1)
        return;

    const int load_run = (int)ga_larger(
        knob("K_TLRUN",
             input_bytes == 1 && ga_stage_aligned_run(stage, crossing->stream, loaded_axis, 8) == 8
                 ? 8
                 : 4) /
            input_bytes,
        1);
    const bool runs_fit = tile->loads_one_line || stage->shape[loaded_axis] % load_run == 0;
    if (runs_fit && input->strides[loaded_axis] == 1 && tile->loaded % load_run == 0)
        tile->load_run = load_run;

    const int64_t divisors = stage->shape[stored_axis] | tile->stored;
    const int most = (int)ga_lesser(
        ga_larger(knob("K_TSRUN", out_bytes == 1 ? 8 : 4) / out_bytes, 1), divisors & -divisors);
    tile->store_run = ga_stage_aligned_run(stage, stage->out, stored_axis, most);
    tile->peeled = tile->store_run * out_bytes < 4 && tile->stored >= 2 * WARP &&
                   tile->stores_one_line && stage->streams[stage->out].strides[stored_axis] == 1 &&
                   out_bytes <= knob("K_PEEL", 2);
    if (tile->peeled)
        tile->store_run = (int)(knob("K_PEELRUN", 4) / out_bytes);
}

/* One slightly longer tile beats two, of which one is nearly empty. */
static int stretched(int extent, int64_t size)
{
    const bool nearly_fits = extent >= 4 * WARP && size > extent && size <= extent + WARP;
    return nearly_fits ? extent + WARP : extent;
}

static void choose_gpu_tile(const ga_traits *traits, const ga_stage *stage,
                            const ga_crossing *crossing, int64_t bytes, tiling *tile)
{
    const int64_t room = ga_lesser(knob("K_TBYTES", 16 << 10), traits->local_bytes / 2);
    const int area = (int)ga_pow2_below(
        ga_lesser(room / bytes, (int64_t)32 * traits->max_group_size) / tile->cell);
    const int side = 1 << __builtin_ctz((unsigned)area) / 2;
    const bool is_thin = ga_lesser(tile->loaded_size, tile->stored_size) <= 16;
    shape_tile(tile, side, is_thin ? (int)ga_lesser(area, knob("K_THIN", 4096)) : area);

    /* Each stored line that is not aligned has two partial sectors, so longer ones are better. */
    const int sector = (int)(SECTOR_BYTES / ga_dtype_bytes(stage->streams[stage->out].dtype));
    const bool is_aligned =
        ga_stage_aligned_run(stage, stage->out, tile->cell_axis - 1, sector) == sector;
    if (!is_aligned && bytes <= 4 && tile->cell == 1 && tile->loaded >= side &&
        tile->stored >= side) {
        const int64_t longest =
            ga_lesser(knob("K_LINE", 512) / bytes, ga_pow2_above(tile->stored_size - WARP));
        tile->stored = (int)ga_clamped(longest, tile->stored, area);
        tile->loaded = area / tile->stored;
    }
    if (tile->cell == 1 && traits->local_bytes >= 48 << 10 && knob("K_FIT", 1)) {
        tile->loaded = stretched(tile->loaded, tile->loaded_size);
        tile->stored = stretched(tile->stored, tile->stored_size);
    }
    choose_gpu_runs(stage, crossing, tile);

    /* Neighbours along a stored line lie a pitch apart. */
    const int banks = (int)(BANK_BYTES / ga_larger(bytes, 4)), line = tile->loaded * tile->cell;
    const int lines_at_once =
        (int)ga_larger(banks / ga_pow2_above((int64_t)tile->stored * tile->cell), 1);
    tile->pitch = line + (tile->loaded % 2 ? 0 : lines_at_once * tile->cell);

    const int64_t runs = (int64_t)line * tile->stored / ga_lesser(tile->load_run, tile->store_run);
    tile->group = ga_group_size(traits, (int)ga_clamped(runs / knob("K_TITEMS", bytes < 4 ? 16 : 8),
                                                        64, knob("K_TGROUP", 512)));
}

static void choose_cpu_tile(int64_t bytes, tiling *tile)
{
    const int side = knob("K_CSIDE", bytes <= 4 ? 128 : 64);
    shape_tile(tile, side, side * side);
    tile->load_run = tile->loaded;
    tile->store_run = tile->stored;
    tile->pitch =
        tile->loaded + (tile->loaded * bytes > LINE_BYTES ? (int)(LINE_BYTES / bytes) : 0);
    tile->group = 1;
}

static tiling arrange_axes(ga_stage *stage, const ga_crossing *crossing, int64_t side)
{
    stage->roles[crossing->loaded_axis] = GA_ROLE_LOADED;
    stage->roles[crossing->stored_axis] = GA_ROLE_STORED;
    if (crossing->has_cell)
        stage->roles[stage->rank - 1] = GA_ROLE_CELL;
    widen_set(stage, stage->out, GA_ROLE_STORED, side);
    widen_set(stage, crossing->stream, GA_ROLE_LOADED, side);
    ga_stage_tidy(stage, stage->out, GA_ROLE_BIT(GA_ROLE_CELL));

    tiling tile = {
        .first_loaded = ga_stage_count_axes(stage, GA_ROLE_KEPT),
        .cell_axis = stage->rank - 1,
        .loaded_size = ga_stage_size(stage, GA_ROLE_LOADED),
        .stored_size = ga_stage_size(stage, GA_ROLE_STORED),
        .cell = (int)stage->shape[stage->rank - 1],
    };
    tile.first_stored = tile.first_loaded + ga_stage_count_axes(stage, GA_ROLE_LOADED);
    sort_set(stage, crossing->stream, tile.first_loaded, tile.first_stored);
    return tile;
}

ga_status ga_plan_tile(ga_planner *planner, ga_stage *stage, const ga_crossing *crossing)
{
    const ga_traits *traits = planner->traits;
    const bool on_gpu = traits->style == GA_STYLE_GPU;
    const int value = find_crossing_value(stage, crossing);
    const ga_dtype dtype = ga_stage_dtype(stage, value);
    const int64_t bytes = ga_dtype_bytes(dtype == GA_F16 ? GA_F32 : dtype);

    tiling tile =
        arrange_axes(stage, crossing, on_gpu ? knob("K_WIDEN", bytes == 1 ? 128 : 64) : 1);
    const ga_streams stores =
        ga_stage_streams_of(stage, value, stage->result) | GA_STREAM_BIT(stage->out);
    tile.stores_one_line = is_one_line(stage, stores, tile.first_stored, tile.cell_axis);
    tile.loads_one_line = is_one_line(stage, ga_stage_streams_of(stage, GA_NONE, value),
                                      tile.first_loaded, tile.first_stored);
    if (on_gpu)
        choose_gpu_tile(traits, stage, crossing, bytes, &tile);
    else
        choose_cpu_tile(bytes, &tile);
    const int64_t loaded_tiles = ga_divide_up(tile.loaded_size, tile.loaded);
    const int64_t stored_tiles = ga_divide_up(tile.stored_size, tile.stored);

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files[traits->style]));
    blueprint.sharp_axes = (uint64_t)1 << (tile.first_stored - 1) | (uint64_t)3
                                                                        << (tile.cell_axis - 1);
    ga_blueprint_define(&blueprint, "FIRST_LOADED", tile.first_loaded);
    ga_blueprint_define(&blueprint, "FIRST_STORED", tile.first_stored);
    ga_blueprint_define(&blueprint, "TILE_LOADED", tile.loaded);
    ga_blueprint_define(&blueprint, "TILE_STORED", tile.stored);
    ga_blueprint_define(&blueprint, "CELL", tile.cell);
    ga_blueprint_define(&blueprint, "PITCH", tile.pitch);
    ga_blueprint_define(&blueprint, "PEELED", tile.peeled);
    ga_blueprint_define(&blueprint, "LOADS_ONE_LINE", tile.loads_one_line);
    ga_blueprint_define(&blueprint, "STORES_ONE_LINE", tile.stores_one_line);
    ga_blueprint_count(&blueprint, tile.loaded_size);
    ga_blueprint_count(&blueprint, tile.stored_size);
    ga_blueprint_count(&blueprint, loaded_tiles);
    ga_blueprint_count(&blueprint, stored_tiles);
    blueprint.runs_start =
        stage->shape[tile.first_stored - 1] % tile.load_run ? GA_RUNS_ANYWHERE : GA_RUNS_EVENLY;
    ga_blueprint_expression(&blueprint, GA_LOAD, GA_NONE, value, tile.load_run,
                            tile.first_stored - 1);
    blueprint.runs_start = tile.peeled ? GA_RUNS_PEELED : GA_RUNS_EVENLY;
    ga_blueprint_expression(&blueprint, GA_STORE, value, stage->result, tile.store_run,
                            tile.cell_axis - 1);
    ga_blueprint_write(&blueprint);
    return ga_blueprint_finish(
        &blueprint, ga_stage_size(stage, GA_ROLE_KEPT) * loaded_tiles * stored_tiles, tile.group,
        "tiled map of %" PRId64 " x %" PRId64 " in tiles of %d x %d", tile.loaded_size,
        tile.stored_size, tile.loaded, tile.stored);
}
