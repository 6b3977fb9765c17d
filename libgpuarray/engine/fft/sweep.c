#include "engine/fft/sweep.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/blueprint.h"
#include "engine/knob.h"
#include "kernels/embedded.h"

#define SHARED_FILES ga_cl_fft_roots, ga_cl_fft_butterflies, ga_cl_fft_fft
static const ga_kernel_files files[] = {
    {"fft", GA_STYLE_GPU, {SHARED_FILES, ga_cl_fft_passes_gpu, ga_cl_fft_fft_gpu}},
    {"fft", GA_STYLE_CPU, {SHARED_FILES, ga_cl_fft_passes_cpu, ga_cl_fft_fft_cpu}},
};

enum { CPU_LANES = 8 };

typedef struct launch {
    const ga_sweep *sweep;
    ga_fft_table table;
    int row_axis, point_axis, element_axis;
    bool across[GA_EXPRESSION_COUNT];
    int rows, group;
    int64_t groups, point_stride; /* the stride is the output's */
} launch;

static bool is_used(const ga_sweep *sweep, ga_expression_id id)
{
    return id != GA_MIDDLE || sweep->twice;
}

static ga_streams streams_of(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id)
{
    const ga_sweep_expression *expression = &sweep->expressions[id];
    if (!is_used(sweep, id))
        return 0;
    return ga_stage_streams_of(stage, expression->input, expression->output) |
           (expression->mask == GA_NONE ? 0 : GA_STREAM_BIT(expression->mask)) |
           (id == GA_STORE ? GA_STREAM_BIT(stage->out) : 0);
}

int ga_sweep_main_stream(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id)
{
    return id == GA_STORE ? stage->out : ga_stage_main_stream(stage, streams_of(stage, sweep, id));
}

bool ga_sweep_is_across(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id)
{
    const int stream = ga_sweep_main_stream(stage, sweep, id);
    int64_t along = 0, across = INT64_MAX;
    for (int axis = 0; stream != GA_NONE && axis < stage->rank; axis++) {
        const int64_t stride = ga_magnitude(stage->streams[stream].strides[axis]);
        if (stage->roles[axis] == GA_ROLE_POINT)
            along = stride;
        else if (stage->roles[axis] == GA_ROLE_KEPT && stride && stage->shape[axis] > 1)
            across = ga_lesser(across, stride);
    }
    return across < along;
}

/* Puts the rows in the order of the memory that is walked across them. */
static void arrange_axes(ga_stage *stage, launch *l)
{
    const ga_sweep *sweep = l->sweep;
    ga_streams used = (sweep->fold_mask == GA_NONE ? 0 : GA_STREAM_BIT(sweep->fold_mask)) |
                      (sweep->whole_length ? GA_STREAM_BIT(sweep->column_stream) : 0);
    int key = stage->out;
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        used |= streams_of(stage, sweep, id);
        l->across[id] = ga_sweep_is_across(stage, sweep, id);
        key = l->across[id] ? ga_sweep_main_stream(stage, sweep, id) : key;
    }
    ga_stage_keep_streams(stage, used);

    /* Flipping the rows would make the counts of masks and columns run backwards. */
    const int order = ga_stage_add_count(stage);
    for (int axis = 0; axis < stage->rank; axis++)
        stage->streams[order].strides[axis] = ga_magnitude(stage->streams[key].strides[axis]);
    ga_stage_tidy(stage, order, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_FOLD));
    l->row_axis = stage->rank - 4;
    l->point_axis = stage->rank - 2;
    l->element_axis = stage->rank - 1;
    l->point_stride = ga_magnitude(stage->streams[stage->out].strides[l->point_axis]);
}

/* ---- GPUs ---- */

/* Pads rows so that work-items that run together meet different banks. */
static int choose_pitch(const launch *l, bool across)
{
    const ga_fft_passes *passes = &l->table.passes;
    const int banks = (int)(128 / ga_dtype_bytes(l->table.dtype));
    if (l->rows == 1 || (!across && passes->items >= banks))
        return passes->places;
    const int skew = across ? (int)ga_larger(banks / l->rows, 1) : passes->items;
    return passes->places + ((skew - passes->places) % banks + banks) % banks;
}

static int choose_gpu_rows(const ga_traits *traits, const launch *l, bool across)
{
    const ga_fft_passes *passes = &l->table.passes;
    const int64_t size = ga_dtype_bytes(l->table.dtype), item_bytes = passes->points * size;
    const int64_t group = knob("K_FGROUP", across ? 256 : 128);
    int64_t rows = ga_larger(group / passes->items, 1);
    if (across) {
        /* Whole cache lines are best. Half ones let a second group share the compute unit, which is
         * worth more unless each lies in a page of its own. */
        rows = ga_larger(ga_pow2_below(rows), knob("K_FLINE", 128) / size);
        if (rows * size == 128 && rows * passes->size * size > 64 << 10 &&
            l->point_stride * size < 64 << 10)
            rows /= 2;
    }
    while (rows > 1 && (rows * passes->items > traits->max_group_size ||
                        rows * passes->items * ga_larger(item_bytes, 128) > 128 << 10 ||
                        rows * (passes->places + 16) * size > traits->local_bytes))
        rows /= 2;
    return (int)rows;
}

/* NVIDIA's compiler spends registers freely, at the cost of groups that would hide latency. */
static int choose_registers(const launch *l)
{
    const ga_fft_passes *passes = &l->table.passes;
    const int64_t held = passes->points * ga_dtype_bytes(l->table.dtype) / 4;
    const bool heavy =
        l->sweep->twice || l->sweep->fold_mask != GA_NONE || passes->size > passes->length;
    const int64_t wanted = held > 32 ? (l->sweep->fold_mask != GA_NONE ? 168 : 128)
                           : heavy   ? 80
                                     : 64;
    return (int)ga_lesser(knob("K_FREGS", wanted), 65536 / ga_round_up(l->group, 128) / 8 * 8);
}

static bool is_ragged(const ga_stage *stage, const ga_sweep_expression *expression)
{
    return expression->pairs && expression->mask != GA_NONE &&
           (expression->limit | stage->streams[expression->mask].offset) & 1;
}

static void blueprint_gpu(ga_blueprint *blueprint, launch *l)
{
    const ga_traits *traits = blueprint->planner->traits;
    const ga_fft_passes *passes = &l->table.passes;
    const ga_sweep *sweep = l->sweep;

    ga_blueprint_define(blueprint, "REGROUPS",
                        passes->items == 1 && passes->length > 2 && !l->across[GA_STORE] &&
                            sweep->fold_mask == GA_NONE);

    /* Work-items change seats only as points cross local memory, and never in a fold. */
    if (ga_fft_pass_count(passes) == 1 || sweep->fold_mask != GA_NONE)
        l->across[GA_STORE] = l->across[GA_MIDDLE] = l->across[GA_LOAD];
    const bool across = l->across[GA_LOAD] || l->across[GA_MIDDLE] || l->across[GA_STORE];
    l->rows = choose_gpu_rows(traits, l, across);
    l->group = l->rows * passes->items;
    l->groups = ga_divide_up(ga_stage_size(blueprint->stage, GA_ROLE_KEPT), l->rows);

    const int pitch = choose_pitch(l, across);
    const int64_t local_bytes = (int64_t)l->rows * pitch * ga_dtype_bytes(sweep->dtype);
    ga_plan *plan = blueprint->planner->plan;
    plan->local_bytes = ga_larger(plan->local_bytes, local_bytes);
    blueprint->form->max_registers = traits->is_nvidia ? choose_registers(l) : 0;
    ga_blueprint_define(blueprint, "ITEMS", passes->items);
    ga_blueprint_define(blueprint, "POINTS", passes->points);
    ga_blueprint_define(blueprint, "PITCH", pitch);
    ga_blueprint_define(blueprint, "LOAD_RAGGED",
                        is_ragged(blueprint->stage, &sweep->expressions[GA_LOAD]));
    ga_blueprint_define(blueprint, "STORE_RAGGED",
                        is_ragged(blueprint->stage, &sweep->expressions[GA_STORE]));

    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        const ga_sweep_expression *expression = &sweep->expressions[id];
        if (is_used(sweep, id))
            ga_blueprint_expression(blueprint, id, expression->input, expression->output,
                                    1 + expression->pairs, l->element_axis);
    }
}

/* ---- CPUs ---- */

/* Lanes lie along the last axis of rows, so it should not be a very short one. */
static void choose_lane_axis(ga_stage *stage, launch *l)
{
    int longest = l->row_axis;
    for (int axis = 0; axis < l->row_axis; axis++)
        longest = stage->shape[axis] > stage->shape[longest] ? axis : longest;
    if (stage->shape[l->row_axis] < CPU_LANES)
        ga_stage_move_axis(stage, longest, l->row_axis);
}

static void blueprint_cpu(ga_blueprint *blueprint, launch *l)
{
    const ga_stage *stage = blueprint->stage;
    const ga_sweep *sweep = l->sweep;
    const bool folds = sweep->fold_mask != GA_NONE;

    /* In a long transform, the elements of consecutive pairs are not consecutive. */
    l->across[GA_LOAD] |= sweep->whole_length && sweep->expressions[GA_LOAD].pairs;
    l->across[GA_STORE] |= sweep->whole_length && sweep->expressions[GA_STORE].pairs;
    const int64_t bundle_bytes =
        (int64_t)CPU_LANES * l->table.passes.size * ga_dtype_bytes(sweep->dtype);
    int64_t bundles = 1;
    if (!folds && (l->across[GA_LOAD] || l->across[GA_STORE]))
        bundles = ga_pow2_below(
            ga_lesser(knob("K_CBUNDLEBYTES", 256 << 10) / bundle_bytes, knob("K_CBUNDLES", 4)));
    l->across[GA_STORE] |= folds;
    l->across[GA_MIDDLE] = true;

    l->rows = (int)bundles * CPU_LANES;
    l->group = 1;
    l->groups = ga_stage_size(stage, GA_ROLE_KEPT) / stage->shape[l->row_axis] *
                ga_divide_up(stage->shape[l->row_axis], l->rows);
    ga_blueprint_define(blueprint, "BUNDLES", bundles);
    ga_blueprint_define(blueprint, "MAX_RADIX", l->table.passes.radices[0]);

    const int block =
        (int)ga_lesser(ga_round_up(l->table.passes.length + 1, 4), knob("K_CBLOCK", 32));
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        const ga_sweep_expression *expression = &sweep->expressions[id];
        if (!is_used(sweep, id))
            continue;
        if (l->across[id])
            ga_blueprint_expression(blueprint, id, expression->input, expression->output,
                                    id == GA_MIDDLE ? CPU_LANES : l->rows, l->row_axis);
        else
            ga_blueprint_expression(blueprint, id, expression->input, expression->output,
                                    block << expression->pairs,
                                    expression->pairs ? l->element_axis : l->point_axis);
        blueprint->form->expressions[id].planar_input = l->across[id] && id != GA_LOAD;
        blueprint->form->expressions[id].planar_output = l->across[id] && id != GA_STORE;
    }
}

/* ---- Both ---- */

static void define_passes(ga_blueprint *blueprint, const ga_fft_table *table)
{
    static const char *const names[][GA_MAX_PASSES] = {
        {"RADIX0", "RADIX1", "RADIX2", "RADIX3", "RADIX4", "RADIX5"},
        {"MIRROR0", "MIRROR1", "MIRROR2", "MIRROR3", "MIRROR4", "MIRROR5"},
    };
    const ga_fft_passes *passes = &table->passes;
    const int count = ga_fft_pass_count(passes);
    int64_t radices = 0;
    for (int k = 0; k < GA_MAX_PASSES; k++) {
        ga_blueprint_define(blueprint, names[0][k], passes->radices[k]);
        ga_blueprint_define(blueprint, names[1][k], k < count ? passes->radices[count - 1 - k] : 1);
        radices |= (int64_t)1 << passes->radices[k];
    }
    ga_blueprint_define(blueprint, "RADICES", radices);
    ga_blueprint_define(blueprint, "LENGTH", passes->length);
    ga_blueprint_define(blueprint, "SIZE", passes->size);
    ga_blueprint_define(blueprint, "DOUBLE", table->dtype == GA_C128);
    ga_blueprint_define(blueprint, "VECTORS", table->style == GA_STYLE_CPU);

    const ga_fft_table_parts parts = ga_fft_table_layout(table);
    ga_blueprint_define(blueprint, "MIRRORED_AT", parts.mirrored);
    ga_blueprint_define(blueprint, "CHIRP_AT", parts.chirp);
    ga_blueprint_define(blueprint, "FILTER_AT", parts.filter);
    ga_blueprint_define(blueprint, "UNTANGLE_AT", parts.untangle);
}

static void define_stream(ga_blueprint *blueprint, const char *name, int stream)
{
    ga_blueprint_define(blueprint, name,
                        stream == GA_NONE ? 0 : ga_blueprint_stream(blueprint, stream));
}

static void define_sweep(ga_blueprint *blueprint, const launch *l)
{
    static const char *const across[] = {"LOAD_ACROSS", "MIDDLE_ACROSS", "STORE_ACROSS"};
    static const char *const masks[] = {"LOAD_MASK", "MIDDLE_MASK", "STORE_MASK"};
    const ga_sweep *sweep = l->sweep;
    ga_blueprint_count(blueprint, ga_stage_size(blueprint->stage, GA_ROLE_KEPT));
    ga_blueprint_count(blueprint, ga_divide_up(blueprint->stage->shape[l->row_axis], l->rows));
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        ga_blueprint_define(blueprint, across[id], l->across[id]);
        define_stream(blueprint, masks[id],
                      is_used(sweep, id) ? sweep->expressions[id].mask : GA_NONE);
        ga_blueprint_count(blueprint, sweep->expressions[id].limit);
    }
    define_stream(blueprint, "FOLD_MASK", sweep->fold_mask);
    ga_blueprint_count(blueprint, sweep->fold_limit);

    ga_blueprint_define(blueprint, "FOLDS", sweep->fold_mask != GA_NONE);
    ga_blueprint_define(blueprint, "TWICE", sweep->twice);
    ga_blueprint_define(blueprint, "UNTANGLE", sweep->untangle);
    ga_blueprint_define(blueprint, "TANGLE", sweep->tangle);
    ga_blueprint_define(blueprint, "LOAD_PAIRS", sweep->expressions[GA_LOAD].pairs);
    ga_blueprint_define(blueprint, "STORE_PAIRS", sweep->expressions[GA_STORE].pairs);
    ga_blueprint_define(blueprint, "TWIST_LOAD", sweep->twist_load);
    ga_blueprint_define(blueprint, "TWIST_STORE", sweep->twist_store);
    ga_blueprint_define(blueprint, "WHOLE_LENGTH", sweep->whole_length);
    define_stream(blueprint, "COLUMN_STREAM", sweep->whole_length ? sweep->column_stream : GA_NONE);
}

static ga_status finish(ga_blueprint *blueprint, const launch *l)
{
    const ga_sweep *sweep = l->sweep;
    const ga_fft_passes *passes = &l->table.passes;
    char space[80];
    ga_text method = GA_TEXT_IN(space);
    ga_text_add(&method, passes->size > passes->length ? "Bluestein " : "radices ");
    for (int k = 0; k < ga_fft_pass_count(passes); k++)
        ga_text_format(&method, k ? " x %d" : "%d", passes->radices[k]);
    return ga_blueprint_finish(
        blueprint, l->groups, l->group, "%s%s of %" PRId64 " rows of %d%s, %s%s",
        sweep->untangle || sweep->tangle ? "real " : "", sweep->twice ? "fft and back" : "fft",
        ga_stage_size(blueprint->stage, GA_ROLE_KEPT) *
            ga_stage_size(blueprint->stage, GA_ROLE_FOLD),
        passes->length, sweep->untangle || sweep->tangle ? " pairs" : "", space,
        sweep->fold_mask != GA_NONE ? ", summed" : "");
}

ga_status ga_plan_sweep(ga_planner *planner, ga_stage *stage, const ga_sweep *sweep)
{
    const ga_traits *traits = planner->traits;
    launch l = {
        .sweep = sweep,
        .table = {.dtype = sweep->dtype,
                  .style = traits->style,
                  .untangles = sweep->untangle || sweep->tangle},
    };
    arrange_axes(stage, &l);
    if (traits->style == GA_STYLE_CPU)
        choose_lane_axis(stage, &l);
    ga_fft_choose_passes(traits, sweep->dtype, stage->shape[l.point_axis], &l.table.passes);
    if (sweep->fold_mask != GA_NONE || sweep->twice || l.table.untangles)
        ga_fft_spare_registers(traits, sweep->dtype, &l.table.passes);

    ga_memory memory;
    GA_TRY(ga_plan_add_table(planner->plan, &l.table, &memory));
    const int table = ga_stage_add_stream(stage, memory, sweep->dtype);

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files[traits->style]));
    blueprint.sharp_axes = (uint64_t)(traits->style == GA_STYLE_GPU ? 15 : 13) << l.row_axis;
    blueprint.form->dtypes |= GA_DTYPE_BIT(sweep->dtype);
    if (traits->style == GA_STYLE_GPU)
        blueprint_gpu(&blueprint, &l);
    else
        blueprint_cpu(&blueprint, &l);
    ga_blueprint_write(&blueprint);
    define_passes(&blueprint, &l.table);
    define_sweep(&blueprint, &l);
    define_stream(&blueprint, "TABLE_STREAM", table);
    return finish(&blueprint, &l);
}
