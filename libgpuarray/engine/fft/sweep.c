#include "engine/fft/sweep.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/fft/seating.h"
#include "kernels/embedded.h"

#define SHARED_FILES ga_cl_fft_roots, ga_cl_fft_butterflies, ga_cl_fft_fft
static const ga_kernel_files files[] = {
    {"fft", GA_STYLE_GPU, {SHARED_FILES, ga_cl_fft_passes_gpu, ga_cl_fft_fft_gpu}},
    {"fft", GA_STYLE_CPU, {SHARED_FILES, ga_cl_fft_passes_cpu, ga_cl_fft_fft_cpu}},
};

static ga_streams streams_of(const ga_stage *stage, const ga_sweep *sweep, ga_expression_id id)
{
    const ga_sweep_expression *expression = &sweep->expressions[id];
    if (!ga_sweep_has(sweep, id))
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
static void arrange_axes(ga_stage *stage, ga_seating *seating)
{
    const ga_sweep *sweep = seating->sweep;
    ga_streams used = (sweep->fold_mask == GA_NONE ? 0 : GA_STREAM_BIT(sweep->fold_mask)) |
                      (sweep->whole_length ? GA_STREAM_BIT(sweep->column_stream) : 0);
    int key = stage->out;
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        used |= streams_of(stage, sweep, id);
        seating->across[id] = ga_sweep_is_across(stage, sweep, id);
        key = seating->across[id] ? ga_sweep_main_stream(stage, sweep, id) : key;
    }
    ga_stage_keep_streams(stage, used);

    /* Flipping the rows would make the counts of masks and columns run backwards. */
    const int order = ga_stage_add_count(stage);
    for (int axis = 0; axis < stage->rank; axis++)
        stage->streams[order].strides[axis] = ga_magnitude(stage->streams[key].strides[axis]);
    ga_stage_tidy(stage, order, GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_FOLD));
    seating->row_axis = stage->rank - 4;
    seating->point_axis = stage->rank - 2;
    seating->element_axis = stage->rank - 1;
}

/* Lanes lie along the last axis of rows, so it should not be a very short one. */
static void choose_lane_axis(ga_stage *stage, ga_seating *seating)
{
    int longest = seating->row_axis;
    for (int axis = 0; axis < seating->row_axis; axis++)
        longest = stage->shape[axis] > stage->shape[longest] ? axis : longest;
    if (stage->shape[seating->row_axis] < GA_FFT_LANES)
        ga_stage_move_axis(stage, longest, seating->row_axis);
}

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

static void define_sweep(ga_blueprint *blueprint, const ga_seating *seating)
{
    static const char *const across[] = {"LOAD_ACROSS", "MIDDLE_ACROSS", "STORE_ACROSS"};
    static const char *const masks[] = {"LOAD_MASK", "MIDDLE_MASK", "STORE_MASK"};
    const ga_sweep *sweep = seating->sweep;
    ga_blueprint_count(blueprint, ga_stage_size(blueprint->stage, GA_ROLE_KEPT));
    ga_blueprint_count(blueprint,
                       ga_divide_up(blueprint->stage->shape[seating->row_axis], seating->rows));
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        ga_blueprint_define(blueprint, across[id], seating->across[id]);
        define_stream(blueprint, masks[id],
                      ga_sweep_has(sweep, id) ? sweep->expressions[id].mask : GA_NONE);
        ga_blueprint_count(blueprint, sweep->expressions[id].limit);
    }
    define_stream(blueprint, "FOLD_MASK", sweep->fold_mask);
    ga_blueprint_count(blueprint, sweep->fold_limit);

    ga_blueprint_define(blueprint, "FOLDS", ga_sweep_folds(sweep));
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

static ga_status finish(ga_blueprint *blueprint, const ga_seating *seating)
{
    const ga_sweep *sweep = seating->sweep;
    const ga_fft_passes *passes = &seating->passes;
    const bool is_real = sweep->untangle || sweep->tangle;
    const int64_t rows =
        ga_sweep_folds(sweep) ? sweep->fold_rows : ga_stage_size(blueprint->stage, GA_ROLE_KEPT);

    char radices[8 * GA_MAX_PASSES];
    ga_text text = GA_TEXT_IN(radices);
    for (int k = 0; k < ga_fft_pass_count(passes); k++)
        ga_text_format(&text, k ? " x %d" : "%d", passes->radices[k]);
    return ga_blueprint_finish(
        blueprint, seating->groups, seating->group, "%s%s of %" PRId64 " rows of %d%s, %s %s%s",
        is_real ? "real " : "", sweep->twice ? "fft and back" : "fft", rows, passes->length,
        is_real ? " pairs" : "", passes->size > passes->length ? "Bluestein" : "radices", radices,
        ga_sweep_folds(sweep) ? ", summed" : "");
}

ga_status ga_plan_sweep(ga_planner *planner, ga_stage *stage, const ga_sweep *sweep)
{
    const ga_traits *traits = planner->traits;
    const bool is_real = sweep->untangle || sweep->tangle;
    ga_seating seating = {.sweep = sweep};
    arrange_axes(stage, &seating);
    if (traits->style == GA_STYLE_CPU)
        choose_lane_axis(stage, &seating);
    ga_fft_choose_passes(traits, sweep->dtype, stage->shape[seating.point_axis], &seating.passes);
    if (ga_sweep_folds(sweep) || sweep->twice || is_real)
        ga_fft_spare_registers(traits, sweep->dtype, &seating.passes);

    const ga_fft_table table = {seating.passes, sweep->dtype, traits->style, is_real};
    ga_memory memory;
    GA_TRY(ga_plan_add_table(planner->plan, &table, &memory));
    const int table_stream = ga_stage_add_stream(stage, memory, sweep->dtype);

    ga_blueprint blueprint;
    GA_TRY(ga_blueprint_begin(&blueprint, planner, stage, &files[traits->style]));
    blueprint.form->dtypes |= GA_DTYPE_BIT(sweep->dtype);
    (traits->style == GA_STYLE_GPU ? ga_seat_on_gpu : ga_seat_on_cpu)(&blueprint, &seating);
    ga_blueprint_write(&blueprint);
    define_passes(&blueprint, &table);
    define_sweep(&blueprint, &seating);
    define_stream(&blueprint, "TABLE_STREAM", table_stream);
    return finish(&blueprint, &seating);
}
