/* Planning the step that runs clFFT. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "engine/planner.h"

ga_status ga_plan_clfft(ga_planner *planner, const ga_node *node, ga_memory *memory)
{
    const ga_fft_node *fft = &node->fft;
    const ga_view *input = &node->inputs[0];
    const ga_clfft_rows rows = {
        .count = ga_layout_size(&input->layout) / ga_fft_input_count(fft),
        .length = ga_fft_point_count(fft),
        .dtype = ga_dtype_complex(node->dtype),
        .inverse = ga_transform_is_inverse(fft->transform),
    };
    if (rows.count * rows.length > INT32_MAX)
        return ga_fail(GA_ERR_LIMIT,
                       "clFFT takes fewer than 2^31 points at once, not %" PRId64
                       " rows of %" PRId64,
                       rows.count, rows.length);

    /* One point is its own transform. */
    GA_TRY(ga_planner_materialise(planner, input->node));
    *memory = ga_planner_note(planner, input->node)->memory;
    if (rows.length == 1)
        return GA_OK;

    const ga_memory staged = *memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, rows.count * rows.length,
                                 ga_dtype_bytes(rows.dtype), memory));
    ga_step *step = ga_plan_add_step(planner->plan);
    if (!step)
        return GA_ERR_MEMORY;
    *step = (ga_step){.rows = rows, .stream_count = 2, .memories = {*memory, staged}};
    step->bytes = 2 * rows.count * rows.length * ga_dtype_bytes(rows.dtype);
    snprintf(step->description, sizeof step->description, "clFFT of %" PRId64 " rows of %" PRId64,
             rows.count, rows.length);
    return GA_OK;
}
