#include "base/integer.h"
#include "engine/fft/seating.h"
#include "runtime/device/knobs.h"

enum {
    BUNDLES_BYTES = 256 << 10, /* within the second-level cache */
    BLOCK_POINTS = 64,         /* of each row, that are transposed at a time */
};

/* More bundles make longer runs across the rows. */
static int choose_bundles(const ga_seating *seating, ga_tuning tuning)
{
    if (ga_sweep_folds(seating->sweep) || !(seating->across[GA_LOAD] || seating->across[GA_STORE]))
        return 1;
    const int64_t bytes =
        (int64_t)GA_FFT_LANES * seating->passes.size * ga_dtype_bytes(seating->sweep->dtype);
    const int most = ga_knob_value(tuning, GA_KNOB_CPU_FFT_BUNDLES);
    return (int)ga_pow2_below(ga_lesser(BUNDLES_BYTES / bytes, most));
}

/* Along the rows, a complex run that is only copied is best left interleaved. */
static void add_expression(ga_blueprint *blueprint, const ga_seating *seating, ga_expression_id id)
{
    const ga_sweep_expression *expression = &seating->sweep->expressions[id];
    int run = id == GA_MIDDLE ? GA_FFT_LANES : seating->rows, axis = seating->row_axis;
    if (!seating->across[id]) {
        const int64_t points = ga_round_up(seating->passes.length + 1, GA_FFT_LANES);
        run = (int)ga_lesser(points, BLOCK_POINTS) << expression->pairs;
        axis = expression->pairs ? seating->element_axis : seating->point_axis;
    }
    ga_expression_form *form =
        ga_blueprint_expression(blueprint, id, expression->input, expression->output, run, axis);
    const bool planar = seating->across[id] || (!expression->pairs && form->count > 1);
    form->planar_input = planar && id != GA_LOAD;
    form->planar_output = planar && id != GA_STORE;
    form->adds = id == GA_STORE && ga_sweep_folds(seating->sweep);
    if (id != GA_MIDDLE)
        ga_blueprint_define(blueprint, id == GA_LOAD ? "LOAD_PLANAR" : "STORE_PLANAR", planar);
}

/* Only consecutive elements of whole rows are fetched ahead. */
static void define_preview(ga_blueprint *blueprint, const ga_seating *seating)
{
    const ga_stage *stage = blueprint->stage;
    const bool pairs = seating->sweep->expressions[GA_LOAD].pairs;
    const int stream = ga_sweep_main_stream(stage, seating->sweep, GA_LOAD);
    const bool previews = stream != GA_NONE && seating->rows == GA_FFT_LANES &&
                          seating->passes.size == seating->passes.length &&
                          stage->streams[stream].strides[seating->point_axis] == 1 + pairs;
    ga_blueprint_define(blueprint, "PREVIEW_STREAM",
                        previews ? ga_blueprint_stream(blueprint, stream) : 0);
    ga_blueprint_define(blueprint, "PREVIEW_BYTES",
                        previews ? ga_dtype_bytes(stage->streams[stream].dtype) << pairs : 0);
}

void ga_seat_on_cpu(ga_blueprint *blueprint, ga_seating *seating)
{
    const ga_stage *stage = blueprint->stage;
    const ga_sweep *sweep = seating->sweep;

    /* In a long transform, the elements of consecutive pairs are not consecutive. */
    seating->across[GA_LOAD] |= sweep->is_digit && sweep->expressions[GA_LOAD].pairs;
    seating->across[GA_STORE] |= sweep->is_digit && sweep->expressions[GA_STORE].pairs;
    const int bundles = choose_bundles(seating, blueprint->planner->traits->tuning);
    seating->across[GA_STORE] |= ga_sweep_folds(sweep);
    seating->across[GA_MIDDLE] = true;

    const int64_t lanes = stage->shape[seating->row_axis];
    seating->rows = bundles * GA_FFT_LANES;
    seating->group = 1;
    seating->groups =
        ga_stage_size(stage, GA_ROLE_KEPT) / lanes * ga_divide_up(lanes, seating->rows);
    ga_blueprint_sharpen(blueprint, seating->row_axis, seating->row_axis);
    ga_blueprint_sharpen(blueprint, seating->point_axis, seating->element_axis);
    ga_blueprint_define(blueprint, "BUNDLES", bundles);
    ga_blueprint_define(blueprint, "POINTS", seating->passes.radices[0]);
    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++)
        if (ga_sweep_has(sweep, id))
            add_expression(blueprint, seating, id);
    define_preview(blueprint, seating);
}
