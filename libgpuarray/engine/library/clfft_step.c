#include "engine/library/clfft_step.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

ga_status ga_plan_clfft(ga_plan *plan, const ga_node *node, ga_memory input, ga_memory *result)
{
    const ga_fft_node *fft = &node->fft;
    const ga_clfft_rows rows = {
        .count = ga_layout_size(&node->inputs[0].layout) / ga_fft_input_count(fft),
        .length = ga_fft_point_count(fft),
        .dtype = ga_dtype_complex(node->dtype),
        .inverse = ga_transform_is_inverse(fft->transform),
    };
    if (rows.count * rows.length > INT32_MAX)
        return ga_fail(GA_ERR_LIMIT,
                       "clFFT takes fewer than 2^31 points at once, not %" PRId64
                       " rows of %" PRId64,
                       rows.count, rows.length);

    if (rows.length == 1) {
        *result = input;
        return GA_OK;
    }

    ga_step *step = ga_plan_add_step(plan);
    if (!step)
        return GA_ERR_MEMORY;
    *step = (ga_step){.stream_count = 2,
                      .memories = {*result, input},
                      .written = GA_BIT(0),
                      .read = GA_BIT(1),
                      .why = "clFFT writes it"};
    step->library = ga_duplicate(&(ga_clfft_call){.rows = rows}, sizeof *step->library);
    step->bytes = 2 * rows.count * rows.length * ga_dtype_bytes(rows.dtype);
    snprintf(step->description, sizeof step->description, "clFFT of %" PRId64 " rows of %" PRId64,
             rows.count, rows.length);
    return step->library ? GA_OK : GA_ERR_MEMORY;
}
