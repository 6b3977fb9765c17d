#include "engine/map/tile.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/map/joined.h"
#include "kernels/embedded.h"

enum {
    NEAR_BYTES = 64,         /* neighbours this far apart gain nothing from being read together */
    LONGEST_SMALL_CELL = 12, /* elements under a word: more are better gathered, as joined lines */
    LEAST_SIZE = 1024, /* a smaller block would leave a tile empty, and stays in the cache anyway */
};

typedef struct transposition {
    int stream;          /* the largest input that lies across the output */
    int loaded_axis;     /* its fast axis */
    int stored_axis;     /* the output's */
    bool has_cell;       /* the last axis is short, and fastest in both */
    ga_streams straight; /* the inputs that lie as the output does */
} transposition;

/* Looks at the axes before `end`, of which the output is fastest along the last. */
static bool find_transposition_before(const ga_stage *stage, int end, transposition *found)
{
    const ga_streams inputs = ga_stage_streams_of(stage, GA_NONE, stage->stores[0].value);
    ga_streams transposed = 0, straight = 0;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (!(inputs & GA_BIT(k)) || stream->strides[end - 1] == 0 ||
            stream->memory.kind == GA_MEMORY_NONE || stream->gathered)
            continue;
        const int fastest = ga_stage_fastest_axis(stage, k, end);
        if (fastest == end - 1)
            straight |= GA_BIT(k);
        else if (ga_magnitude(stream->strides[fastest]) * ga_dtype_bytes(stream->dtype) <
                 NEAR_BYTES)
            transposed |= GA_BIT(k);
    }
    const int stream = ga_stage_main_stream(stage, transposed);
    *found = (transposition){stream, ga_stage_fastest_axis(stage, stream, end), end - 1,
                             end < stage->rank, straight};
    return stream != GA_NONE;
}

static bool find_transposition(const ga_traits *traits, const ga_stage *stage, transposition *found)
{
    const int inner = stage->rank - 1;
    const bool has_room_for_cell = stage->rank < GA_MAX_RANK;
    if (inner < 1 || !has_room_for_cell)
        return false;
    if (find_transposition_before(stage, stage->rank, found))
        return true;

    const int64_t cell_bytes =
        stage->shape[inner] * ga_dtype_bytes(stage->streams[ga_stage_out(stage)].dtype);
    const bool is_better_joined =
        stage->shape[inner] > LONGEST_SMALL_CELL && ga_suits_joined_map(traits, stage);
    return traits->style == GA_STYLE_GPU && inner >= 2 && cell_bytes < NEAR_BYTES &&
           !is_better_joined && find_transposition_before(stage, inner, found);
}

/* The value that goes through the tile: the last that needs the transposed input and no straight
 * one.
 */
static int find_exchanged_value(const ga_stage *stage, const transposition *found)
{
    for (int value = stage->stores[0].value;; value--) {
        const ga_streams streams = ga_stage_streams_of(stage, GA_NONE, value);
        if (streams & GA_BIT(found->stream) && !(streams & found->straight))
            return value;
    }
}

/* While a set is under `least`, or would fill its tiles poorly, adds the stream's next fastest free
 * axis to it. */
static void widen_set(ga_stage *stage, int stream, ga_role role, int64_t side, int64_t least)
{
    for (;;) {
        const int64_t size = ga_stage_size(stage, role);
        if (size >= least && 8 * size >= 7 * ga_round_up(size, side))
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

static ga_tiling arrange_axes(const ga_traits *traits, ga_stage *stage, const transposition *found)
{
    const int value = find_exchanged_value(stage, found);
    const ga_dtype dtype = ga_stage_dtype(stage, value);
    ga_tiling tile = {.value = value,
                      .input = found->stream,
                      .bytes = ga_dtype_bytes(dtype == GA_F16 ? GA_F32 : dtype)};

    stage->roles[found->loaded_axis] = GA_ROLE_LOADED;
    stage->roles[found->stored_axis] = GA_ROLE_STORED;
    if (found->has_cell)
        stage->roles[stage->rank - 1] = GA_ROLE_CELL;
    if (traits->style == GA_STYLE_GPU) {
        const int side = tile.bytes == 1 ? 128 : 64;
        const bool unaligned = ga_lines_are_unaligned(stage, found->stored_axis);
        widen_set(stage, ga_stage_out(stage), GA_ROLE_STORED, side,
                  unaligned ? GA_LEAST_HALO_LINE : 1);
        widen_set(stage, tile.input, GA_ROLE_LOADED, side, 1);
    }
    ga_stage_canonicalise_axes(stage, ga_stage_out(stage), GA_ROLE_BIT(GA_ROLE_CELL));

    tile.first_loaded = ga_stage_count_axes(stage, GA_ROLE_KEPT);
    tile.first_stored = tile.first_loaded + ga_stage_count_axes(stage, GA_ROLE_LOADED);
    tile.cell_axis = stage->rank - 1;
    tile.loaded_size = ga_stage_size(stage, GA_ROLE_LOADED);
    tile.stored_size = ga_stage_size(stage, GA_ROLE_STORED);
    tile.cell = (int)stage->shape[tile.cell_axis];
    sort_set(stage, tile.input, tile.first_loaded, tile.first_stored);

    const ga_streams loads = ga_stage_streams_of(stage, GA_NONE, value);
    const ga_streams others = ga_stage_streams_of(stage, value, stage->stores[0].value);
    const ga_streams stores = others | GA_BIT(ga_stage_out(stage));
    tile.store_reads = others != 0;
    tile.loads_one_line = is_one_line(stage, loads, tile.first_loaded, tile.first_stored);
    tile.stores_one_line = is_one_line(stage, stores, tile.first_stored, tile.cell_axis);
    tile.lines_follow = is_one_line(stage, stores, tile.first_loaded, tile.cell_axis);
    return tile;
}

bool ga_find_tile(const ga_traits *traits, ga_stage *stage, ga_tiling *tile)
{
    transposition found;
    if (!find_transposition(traits, stage, &found))
        return false;
    *tile = arrange_axes(traits, stage, &found);
    if (tile->loaded_size * tile->stored_size * tile->cell >= LEAST_SIZE) {
        ga_choose_tiling(traits, stage, tile);
        return true;
    }

    for (int axis = 0; axis < stage->rank; axis++)
        stage->roles[axis] = GA_ROLE_KEPT;
    ga_stage_canonicalise_axes(stage, ga_stage_out(stage), GA_ROLE_BIT(GA_ROLE_KEPT));
    return false;
}

ga_status ga_plan_tile(ga_planner *planner, const ga_stage *stage, const ga_tiling *tile)
{
    const int64_t loaded_tiles = ga_divide_up(tile->loaded_size, tile->loaded);
    const int64_t stored_tiles =
        ga_divide_up(tile->stored_size + ga_larger(tile->halo - 1, 0), tile->stored);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "tile"));
    ga_builder_specialise_strides(&builder, tile->first_stored - 1, tile->first_stored - 1);
    ga_builder_specialise_strides(&builder, tile->cell_axis - 1, tile->cell_axis);
    ga_builder_define(&builder, "FIRST_LOADED", tile->first_loaded);
    ga_builder_define(&builder, "FIRST_STORED", tile->first_stored);
    ga_builder_define(&builder, "TILE_LOADED", tile->loaded);
    ga_builder_define(&builder, "TILE_STORED", tile->stored);
    ga_builder_define(&builder, "LOADED_FIRST", tile->loaded_first);
    ga_builder_define(&builder, "HALO", tile->halo);
    ga_builder_define(&builder, "JOINED", tile->joined);
    ga_builder_define(&builder, "CELL", tile->cell);
    ga_builder_define(&builder, "PITCH", tile->pitch);
    ga_builder_define(&builder, "STORE_READS", tile->store_reads);
    ga_builder_define(&builder, "LOADS_ONE_LINE", tile->loads_one_line);
    ga_builder_define(&builder, "STORES_ONE_LINE", tile->stores_one_line);
    ga_builder_parameter(&builder, "LOADED_SIZE", tile->loaded_size);
    ga_builder_parameter(&builder, "STORED_SIZE", tile->stored_size);
    ga_builder_parameter(&builder, "LOADED_TILES", loaded_tiles);
    ga_builder_parameter(&builder, "STORED_TILES", stored_tiles);
    builder.runs_start =
        stage->shape[tile->first_stored - 1] % tile->load_run ? GA_RUNS_ANYWHERE : GA_RUNS_EVENLY;
    ga_builder_load(&builder, ga_phase_of(tile->value, tile->load_run, tile->first_stored - 1));
    builder.runs_start = tile->halo || tile->joined ? GA_RUNS_PEELED : GA_RUNS_EVENLY;
    ga_builder_store(&builder, &tile->value, 1, tile->store_run, tile->cell_axis - 1);
    ga_builder_include(&builder, ga_cl_map_tile);
    ga_builder_include_styled(&builder, ga_cl_map_tile_gpu, ga_cl_map_tile_cpu);
    return ga_builder_finish(
        &builder, ga_stage_size(stage, GA_ROLE_KEPT) * loaded_tiles * stored_tiles, tile->group,
        "tiled map of %" PRId64 " x %" PRId64 " in tiles of %d x %d", tile->loaded_size,
        tile->stored_size, tile->loaded, tile->stored);
}
