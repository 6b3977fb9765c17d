#include "base/integer.h"
#include "engine/fft/seating.h"
#include "engine/hardware.h"
#include "runtime/device/knobs.h"

/* Pads rows so that work-items that run together meet different banks. */
static int choose_pitch(const ga_seating *seating, bool across)
{
    const ga_fft_passes *passes = &seating->passes;
    const int banks = (int)(GA_GPU_LINE_BYTES / ga_dtype_bytes(seating->sweep->dtype));
    if (seating->rows == 1 || (!across && passes->items >= banks))
        return passes->places;
    const int skew = across ? (int)ga_larger(banks / seating->rows, 1) : passes->items;
    return passes->places + ((skew - passes->places) % banks + banks) % banks;
}

/* Across the rows, whole cache lines are best. Half ones let a second group share the compute unit,
 * which is worth more unless each lies in a page of its own. */
static int64_t rows_across(const ga_stage *stage, const ga_seating *seating)
{
    enum { HALF_UNIT_BYTES = 64 << 10, PAGE_BYTES = 64 << 10 };
    const int64_t size = ga_dtype_bytes(seating->sweep->dtype), line = GA_GPU_LINE_BYTES / size;
    const int64_t rows = ga_larger(ga_pow2_below(GA_GROUP_SIZE / seating->passes.items), line);
    const int64_t stride = ga_magnitude(stage->streams[stage->out].strides[seating->point_axis]);
    const bool halves = rows == line && rows * seating->passes.size * size > HALF_UNIT_BYTES &&
                        stride * size < PAGE_BYTES;
    return halves ? rows / 2 : rows;
}

static int choose_rows(const ga_blueprint *blueprint, const ga_seating *seating, bool across)
{
    const ga_traits *traits = blueprint->planner->traits;
    const int group = ga_knob_value(traits->tuning, GA_KNOB_GPU_FFT_GROUP);
    int64_t rows = across ? rows_across(blueprint->stage, seating)
                          : ga_larger(group / seating->passes.items, 1);
    while (rows > 1 && !ga_fft_rows_fit(traits, seating->sweep->dtype, &seating->passes, rows))
        rows /= 2;
    return (int)rows;
}

static bool is_heavy(const ga_seating *seating)
{
    return seating->passes.points * ga_dtype_bytes(seating->sweep->dtype) > GA_FFT_LIGHT_ITEM_BYTES;
}

/* NVIDIA's compiler spends registers freely, at the cost of groups that would hide latency. */
static int choose_registers(const ga_seating *seating)
{
    const ga_fft_passes *passes = &seating->passes;
    const bool folds = ga_sweep_folds(seating->sweep);
    int64_t wanted = folds || seating->sweep->twice || passes->size > passes->length ? 80 : 64;
    if (is_heavy(seating))
        wanted = folds ? 168 : 128;

    /* They are dealt to four warps at a time, in eights. */
    const int64_t available =
        GA_GROUP_REGISTERS / ga_round_up(seating->group, (int64_t)4 * GA_WARP);
    return (int)ga_lesser(wanted, available / 8 * 8);
}

/* Measured on an H200. A real transform of many points to a work-item would pass its cap by a few
 * registers and halve its occupancy, and short ones gain up to 5%. Others lose as much. */
static bool is_better_capped(const ga_seating *seating)
{
    enum { SHORT = 128 };
    const ga_sweep *sweep = seating->sweep;
    return (sweep->untangle || sweep->tangle) && !ga_sweep_folds(sweep) &&
           (is_heavy(seating) || seating->passes.size <= SHORT);
}

static bool is_ragged(const ga_stage *stage, const ga_sweep_expression *expression)
{
    return expression->pairs && expression->mask != GA_NONE &&
           (expression->limit | stage->streams[expression->mask].offset) & 1;
}

void ga_seat_on_gpu(ga_blueprint *blueprint, ga_seating *seating)
{
    const ga_stage *stage = blueprint->stage;
    const ga_fft_passes *passes = &seating->passes;
    const ga_sweep *sweep = seating->sweep;
    bool *across = seating->across;
    const bool regroups =
        passes->items == 1 && passes->length > 2 && !across[GA_STORE] && !ga_sweep_folds(sweep);

    /* Work-items change seats only as points cross local memory, and never in a fold. */
    if (ga_fft_pass_count(passes) == 1 || ga_sweep_folds(sweep))
        across[GA_STORE] = across[GA_MIDDLE] = across[GA_LOAD];
    const bool any_across = across[GA_LOAD] || across[GA_MIDDLE] || across[GA_STORE];
    seating->rows = choose_rows(blueprint, seating, any_across);
    seating->group = seating->rows * passes->items;
    seating->groups = ga_divide_up(ga_stage_size(stage, GA_ROLE_KEPT), seating->rows);

    const int pitch = choose_pitch(seating, any_across);
    ga_plan *plan = blueprint->planner->plan;
    plan->local_bytes =
        ga_larger(plan->local_bytes, (int64_t)seating->rows * pitch * ga_dtype_bytes(sweep->dtype));
    if (blueprint->planner->traits->is_nvidia) {
        blueprint->form->max_registers = choose_registers(seating);
        ga_blueprint_define(blueprint, "CAPS_REGISTERS", is_better_capped(seating));
    }
    ga_blueprint_sharpen(blueprint, seating->row_axis, seating->element_axis);
    ga_blueprint_define(blueprint, "ITEMS", passes->items);
    ga_blueprint_define(blueprint, "POINTS", passes->points);
    ga_blueprint_define(blueprint, "PITCH", pitch);
    ga_blueprint_define(blueprint, "REGROUPS", regroups);
    ga_blueprint_define(blueprint, "LOAD_RAGGED", is_ragged(stage, &sweep->expressions[GA_LOAD]));
    ga_blueprint_define(blueprint, "STORE_RAGGED", is_ragged(stage, &sweep->expressions[GA_STORE]));

    for (ga_expression_id id = GA_LOAD; id <= GA_STORE; id++) {
        const ga_sweep_expression *expression = &sweep->expressions[id];
        if (ga_sweep_has(sweep, id))
            ga_blueprint_expression(blueprint, id, expression->input, expression->output,
                                    1 + expression->pairs, seating->element_axis);
    }
}
