#include "array/submit.h"

#include <gpuarray/scope.h>

#include "base/error.h"
#include "engine/engine.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

ga_status ga_casting_check(ga_dtype from, ga_dtype to, ga_casting casting)
{
    if (from == to)
        return GA_OK;
    if (ga_dtype_is_complex(from) && !ga_dtype_is_complex(to) && to != GA_BOOL)
        return ga_fail(GA_ERR_DTYPE,
                       "casting %s to %s would lose the imaginary part: take ga_real or ga_abs",
                       ga_dtype_name(from), ga_dtype_name(to));
    if (casting == GA_CASTING_SAME_KIND && ga_dtype_kind(from) > ga_dtype_kind(to))
        return ga_fail(GA_ERR_DTYPE,
                       "a result of %s cannot go into an array of %s: cast it with ga_copy",
                       ga_dtype_name(from), ga_dtype_name(to));
    return GA_OK;
}

ga_status ga_submit_fit(ga_view *value, const ga_view *out, ga_casting casting)
{
    GA_TRY(ga_casting_check(value->dtype, out->dtype, casting));
    ga_layout *layout = &value->layout;
    if (casting == GA_CASTING_ASSIGNMENT && layout->rank > out->layout.rank) {
        int leading = 0;
        while (leading < layout->rank && layout->shape[leading] == 1)
            leading++;
        if (leading >= layout->rank - out->layout.rank)
            ga_layout_drop_axes(layout, ga_every_axis(layout->rank - out->layout.rank));
    }
    return ga_layout_broadcast(layout, out->layout.rank, out->layout.shape);
}

ga_status ga_submit_run(ga_queue *queue, const ga_view *out, const ga_view *value)
{
    if (ga_layout_size(&out->layout) == 0)
        return GA_OK;
    return ga_engine_run(queue, GA_JOB(out, value));
}

static ga_status run_into(ga_array *out, const ga_view *value, ga_casting casting)
{
    GA_TRY(ga_handle_check_writable(out, "the output"));
    if (value->dtype == out->view.dtype &&
        ga_layout_has_shape(&value->layout, out->view.layout.rank, out->view.layout.shape))
        return ga_submit_run(out->queue, &out->view, value);

    ga_view fitted = *value;
    GA_TRY(ga_submit_fit(&fitted, &out->view, casting));
    return ga_submit_run(out->queue, &out->view, &fitted);
}

static ga_array *run_into_new(ga_queue *queue, const ga_view *value)
{
    ga_array *result =
        ga_handle_allocate(queue, value->dtype, value->layout.rank, value->layout.shape);
    if (!result || ga_submit_run(queue, &result->view, value) == GA_OK)
        return result;
    ga_free(result);
    return NULL;
}

static ga_array *make_recipe(ga_queue *queue, const ga_view *value)
{
    if (value->source != GA_SOURCE_BUFFER)
        return ga_handle_new(queue, value);
    ga_node copy;
    ga_view copied;
    ga_draft_cast(&copy, &copied, value, value->dtype);
    return ga_handle_new(queue, &copied);
}

static ga_array *produce_result(ga_array *out, const ga_view *value, ga_casting casting,
                                ga_queue *queue)
{
    if (out == GA_NEW)
        return run_into_new(queue, value);
    if (out == GA_LAZY)
        return make_recipe(queue, value);
    return run_into(out, value, casting) == GA_OK ? out : NULL;
}

ga_status ga_submit_queue(const ga_array *out, const ga_array *const *inputs, int input_count,
                          ga_queue **queue)
{
    *queue = ga_is_handle(out) ? out->queue : NULL;
    if (!out)
        return ga_fail_null_argument("out");
    for (int i = 0; i < input_count; i++) {
        if (!inputs[i] || inputs[i]->queue == *queue)
            continue;
        if (!*queue) {
            *queue = inputs[i]->queue;
            continue;
        }
        GA_TRY(ga_handle_check_context(inputs[i], *queue));
        if (!ga_is_handle(out))
            return ga_fail(GA_ERR_QUEUE, "the arrays are on different queues: choose one with "
                                         "ga_on_queue, or give an array as `out`");
    }
    if (!*queue)
        return ga_fail(GA_ERR_QUEUE, "no argument is an array, so there is no queue to run on");
    return GA_OK;
}

ga_array *ga_submit(ga_array *out, const ga_view *value, ga_casting casting,
                    const ga_array *const *inputs, int input_count)
{
    ga_queue *queue;
    if (ga_submit_queue(out, inputs, input_count, &queue) != GA_OK)
        return NULL;
    return produce_result(out, value, casting, queue);
}

ga_status ga_submit_check_exact(const ga_array *out, const ga_layout *result)
{
    if (!ga_is_handle(out) || ga_layout_has_shape(&out->view.layout, result->rank, result->shape))
        return GA_OK;
    return ga_fail(GA_ERR_SHAPE, "the result has shape %s, but the output has %s",
                   ga_layout_text(result).text, ga_layout_text(&out->view.layout).text);
}

ga_array *ga_submit_exact(ga_array *out, const ga_view *value, ga_casting casting,
                          const ga_array *a)
{
    return ga_submit_check_exact(out, &value->layout) == GA_OK
               ? ga_submit(out, value, casting, &a, 1)
               : NULL;
}
