#include "engine/library/clfft_step.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

ga_status ga_plan_clfft(ga_plan *plan, const ga_node *node, ga_memory input, ga_memory *result)
{
    const ga_fft_node *fft = &node->fft;
    const ga_clfft_rows rows = {
        .count = ga_layout_size(&node->inputs[0].layout) / fft->length,
        .length = fft->length,
        .dtype = node->dtype,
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
                      .part_count = 1,
                      .parts = {{.why = "clFFT writes it", .stream_end = 2}}};
    step->library = ga_duplicate(&(ga_clfft_call){.rows = rows}, sizeof *step->library);
    step->bytes = 2 * rows.count * rows.length * ga_dtype_bytes(rows.dtype);
    snprintf(step->parts->description, sizeof step->parts->description,
             "clFFT of %" PRId64 " rows of %" PRId64, rows.count, rows.length);
    return step->library ? GA_OK : GA_ERR_MEMORY;
}
