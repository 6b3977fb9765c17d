/* The stencil emitter: on a GPU, elementwise work that reads an array at many small shifts, through
 * slices or rolls. The names are those of kernels/filter/stencil_gpu.cl.
 *
 * For example, the 27 slices of a 3 x 3 x 3 box differ only in their offsets. A work-item that
 * makes 4 x 4 results then loads 108 elements, where the map emitter's would load 432. */
#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

enum { MOST_LOADS = 128, MOST_BLOCK = 16 };
enum { AXES = 3, MOST_SLICE_SHIFT = 2 * GA_MOST_STENCIL_SHIFT };

/* A value that is read from `stream`, at shifts along the last three axes. */
typedef struct neighbour {
    int value, stream;
    bool wraps;
    int shifts[AXES];
} neighbour;

typedef struct stencil {
    int count;
    neighbour reads[GA_MAX_PHASE_VALUES];
    int block[AXES - 1];
} stencil;

/* Writes a distance in memory as small steps along the axes. Any steps that add up to it will do.
 */
static bool find_slice_shifts(const ga_stage *stage, const ga_stream *stream, int64_t distance,
                              int *shifts)
{
    for (int k = 0; k < AXES; k++) {
        const int64_t stride = stream->strides[stage->rank - AXES + k];
        const int64_t steps =
            stride ? (2 * ga_magnitude(distance) / ga_magnitude(stride) + 1) / 2 : 0;
        if (steps > MOST_SLICE_SHIFT)
            return false;
        shifts[k] = (int)((distance < 0) == (stride < 0) ? steps : -steps);
        distance -= shifts[k] * stride;
    }
    return distance == 0;
}

static bool find_roll_shifts(const ga_stage *stage, const ga_stream *stream, int *shifts)
{
    for (const ga_roll_of *roll = stream->rolls; roll < stream->rolls + stream->roll_count;
         roll++) {
        const ga_stage_axes axes = ga_stream_axes(stage, roll->guide);
        const int axis = ga_first_axis(axes), k = axis - (stage->rank - AXES);
        if (ga_axis_count(axes) != 1 || k < 0)
            return false;
        shifts[k] = roll->shift * (int)stage->streams[roll->guide].strides[axis];
    }
    return true;
}

/* Gives a read the stream of the first earlier one that it lies near, so that they share loads. A
 * roll must have the same start, as it wraps round at the stage's edges. */
static bool place_read(const ga_stage *stage, const stencil *found, int64_t offset, neighbour *read)
{
    const ga_stream *own = &stage->streams[read->stream];
    if (read->wraps && !find_roll_shifts(stage, own, read->shifts))
        return false;
    for (const neighbour *earlier = found->reads; earlier < found->reads + found->count;
         earlier++) {
        const ga_stream *base = &stage->streams[earlier->stream];
        if (ga_streams_lie_alike(stage, own, base) &&
            (read->wraps ? base->offset == offset
                         : find_slice_shifts(stage, base, offset - base->offset, read->shifts))) {
            read->stream = earlier->stream;
            return true;
        }
    }
    return read->wraps || find_slice_shifts(stage, own, offset - own->offset, read->shifts);
}

static void find_reads(const ga_stage *stage, stencil *found)
{
    found->count = 0;
    for (int value = 0; value < stage->instruction_count && found->count < GA_MAX_PHASE_VALUES;
         value++) {
        const ga_instruction *access = &stage->instructions[value];
        if (access->kind != GA_DO_READ && access->kind != GA_DO_READ_AT)
            continue;
        const ga_stream *stream = &stage->streams[access->source];
        neighbour read = {value, access->source, .wraps = stream->roll_count > 0};
        int64_t further = 0;
        if (access->kind == GA_DO_READ_AT && !read.wraps &&
            !ga_stage_is_constant(stage, access->operands[0], &further))
            continue;
        if (place_read(stage, found, stream->offset + further, &read))
            found->reads[found->count++] = read;
    }
}

/* The most reads of one array, of which a roll counts twice, as the map emitter gathers it. */
static int weigh_reads(const stencil *found)
{
    int weights[GA_MAX_STREAMS] = {0}, most = 0;
    for (const neighbour *read = found->reads; read < found->reads + found->count; read++)
        most = (int)ga_larger(most, weights[read->stream] += read->wraps ? 2 : 1);
    return most;
}

/* Leaves the stage with at least three axes. Returns false if the kernel's loads would not
 * coalesce, or if it has too few lines. */
static bool arrange_axes(ga_stage *stage)
{
    ga_stage_canonicalise_axes(stage, ga_stage_out(stage), GA_ROLE_BIT(GA_ROLE_KEPT));
    const int inner = stage->rank - 1;
    bool suits = inner > 0 && stage->shape[inner] >= GA_WARP / 2 && stage->shape[inner - 1] >= 4;
    for (int k = 0; k < stage->stream_count; k++) {
        const ga_stream *stream = &stage->streams[k];
        if (stream->is_written)
            suits &= !stream->gathered && ga_stream_axes(stage, k) == ga_stage_long_axes(stage);
        if (stream->memory.kind != GA_MEMORY_NONE && stream->strides[inner])
            suits &= ga_stage_fastest_axis(stage, k, stage->rank) == inner;
    }
    while (stage->rank < AXES)
        ga_stage_move_axis(stage, ga_stage_add_axis(stage, 1, GA_ROLE_KEPT), 0);
    return suits;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    enum { LEAST_READS = 7 };
    static const char why[] = "it is no stencil";
    if (traits->style != GA_STYLE_GPU || stage->core_count > 0 ||
        stage->stream_count <= LEAST_READS / 2 || !arrange_axes(stage))
        return why;
    stencil found;
    find_reads(stage, &found);
    return weigh_reads(&found) >= LEAST_READS ? NULL : why;
}

/* ---- The launch ---- */

/* The elements that a block needs, with shifts from its corner. */
typedef struct loads {
    int count;
    int64_t bytes; /* in registers */
    neighbour all[MOST_LOADS + 1];
    uint8_t of_read[GA_MAX_PHASE_VALUES][MOST_BLOCK]; /* for each of the block's results */
} loads;

static int add_load(const ga_stage *stage, loads *list, const neighbour *load)
{
    int k = 0;
    while (k < list->count &&
           (list->all[k].stream != load->stream || list->all[k].wraps != load->wraps ||
            memcmp(list->all[k].shifts, load->shifts, sizeof load->shifts) != 0))
        k++;
    if (k == list->count) {
        list->all[list->count++] = *load;
        list->bytes += ga_larger(ga_dtype_bytes(ga_stage_dtype(stage, load->value)), sizeof(float));
    }
    return k;
}

static bool is_in_block(const stencil *found, const int *shifts)
{
    return shifts[0] >= 0 && shifts[0] < found->block[0] && shifts[1] >= 0 &&
           shifts[1] < found->block[1] && shifts[2] == 0;
}

/* Returns false if a block of several results needs more registers than it is worth. */
static bool list_loads(const ga_stage *stage, const stencil *found, loads *list)
{
    const int lines = found->block[1], size = found->block[0] * lines;
    list->count = 0;
    list->bytes = 0;
    for (int k = 0; k < found->count * size; k++) {
        neighbour load = found->reads[k / size];
        load.shifts[0] += k % size / lines;
        load.shifts[1] += k % lines;
        load.wraps &= !is_in_block(found, load.shifts);
        list->of_read[k / size][k % size] = (uint8_t)add_load(stage, list, &load);
        if (size > 1 && list->bytes > MOST_LOADS * (int64_t)sizeof(float))
            return false;
    }
    return true;
}

/* The largest block whose loads fit in registers. It has several planes if reads are shifted across
 * them. */
static void choose_block(const ga_stage *stage, stencil *found, loads *list)
{
    bool crosses_planes = false;
    for (const neighbour *read = found->reads; read < found->reads + found->count; read++)
        crosses_planes |= read->shifts[0] != 0;
    int *planes = &found->block[0], *lines = &found->block[1];
    *planes = crosses_planes ? (int)ga_lesser(4, ga_pow2_below(stage->shape[stage->rank - 3])) : 1;
    *lines = (int)ga_lesser(crosses_planes ? 4 : 8, ga_pow2_below(stage->shape[stage->rank - 2]));
    while (!list_loads(stage, found, list))
        found->block[*planes < *lines] /= 2; /* the longer side */
}

static void define_loads(ga_kernel_builder *builder, const stencil *found, const loads *list)
{
    ga_text *text = &builder->body.text;
    ga_text_add(text, "#define LOADS(X)");
    for (int k = 0; k < list->count; k++) {
        const neighbour *load = &list->all[k];
        const int stream = ga_builder_stream(builder, load->stream);
        builder->read |= GA_BIT(stream);
        ga_text_format(text, " X(%d, %s, %d, %d, %d, %d, %d)", k,
                       ga_device_name_of(ga_stage_dtype(builder->stage, load->value)), stream,
                       load->wraps, load->shifts[0], load->shifts[1], load->shifts[2]);
    }
    ga_text_add(text, "\n#define READS(X)");
    for (int k = 0; k < found->count; k++)
        for (int result = 0; result < found->block[0] * found->block[1]; result++)
            ga_text_format(text, " X(%d, %d, %d)", k, result, list->of_read[k][result]);
    ga_text_add(text, "\n");
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    stencil found;
    arrange_axes(stage);
    find_reads(stage, &found);
    loads list;
    choose_block(stage, &found, &list);
    const int64_t *extents = stage->shape + stage->rank - AXES;
    const int group = ga_group_size(planner->traits, GA_GROUP_SIZE / 2);
    const int lanes = (int)ga_lesser(ga_lesser(ga_pow2_above(extents[2]), 2 * GA_WARP), group);
    const int64_t counts[] = {ga_divide_up(extents[0], found.block[0]),
                              ga_divide_up(extents[1], (int64_t)group / lanes * found.block[1]),
                              ga_divide_up(extents[2], lanes)};
    const int64_t outer =
        ga_stage_size(stage, GA_ROLE_KEPT) / (extents[0] * extents[1] * extents[2]);

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "stencil"));
    ga_builder_define(&builder, "PLANES", found.block[0]);
    ga_builder_define(&builder, "LINES", found.block[1]);
    ga_builder_define(&builder, "COLUMN_LANES", lanes);
    ga_builder_parameter(&builder, "PLANE_BLOCKS", counts[0]);
    ga_builder_parameter(&builder, "LINE_GROUPS", counts[1]);
    ga_builder_parameter(&builder, "COLUMN_GROUPS", counts[2]);
    ga_builder_specialise_strides(&builder, stage->rank - 1, stage->rank - 1);
    int inputs[GA_MAX_PHASE_VALUES];
    for (int k = 0; k < found.count; k++)
        inputs[k] = found.reads[k].value;
    ga_builder_store(&builder, inputs, found.count, 1, stage->rank - 1);
    ga_builder_define(&builder, "READS_OTHERS", builder.read != 0);
    define_loads(&builder, &found, &list);
    ga_builder_include(&builder, ga_cl_filter_stencil_gpu);
    return ga_builder_finish(&builder, outer * counts[0] * counts[1] * counts[2], group,
                             "stencil of %s", ga_shape_text(stage->rank, stage->shape).text);
}

const ga_emitter ga_stencil_emitter = {refuses, plan};
