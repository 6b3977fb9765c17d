#include "array/ops/compose.h"

#include <gpuarray/copy.h>
#include <gpuarray/view.h>

#include "array/operand.h"
#include "array/submit.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

ga_array *ga_compose_end(ga_scope scope, ga_array *out, const ga_array *recipe)
{
    return ga_scope_return(
        scope, recipe ? ga_submit_exact(out, &recipe->view, GA_CASTING_SAME_KIND, recipe) : NULL);
}

ga_array *ga_places(ga_queue *queue, const ga_layout *layout)
{
    return ga_handle_new(queue,
                         &(ga_view){.source = GA_SOURCE_INDEX, .dtype = GA_I64, .layout = *layout});
}

ga_array *ga_counting(ga_queue *queue, int64_t first, int64_t count, int later_axes)
{
    ga_layout layout = {.offset = first};
    ga_layout_append(&layout, count, 1);
    while (layout.rank <= later_axes)
        ga_layout_append(&layout, 1, 0);
    return ga_places(queue, &layout);
}

ga_array *ga_operand_handle(ga_queue *queue, const ga_operand *operand, ga_dtype dtype)
{
    ga_view view = {0};
    return ga_operand_view(&view, operand, dtype) == GA_OK ? ga_handle_new(queue, &view) : NULL;
}

ga_array *ga_zeros_shaped(const ga_array *a, const ga_layout *like)
{
    if (!a)
        return NULL;
    ga_view zeros;
    ga_view_filled(&zeros, a->view.dtype, ga_value_signed(0), like);
    return ga_handle_new(a->queue, &zeros);
}

ga_array *ga_reshaped(const ga_array *a, ga_ints shape)
{
    if (!a)
        return NULL;
    return ga_reshape(ga_layout_is_contiguous(&a->view.layout) ? a : ga_copy(GA_LAZY, a), shape);
}

ga_array *ga_narrowed(const ga_array *a, int axis, int64_t start, int64_t count)
{
    if (!a)
        return NULL;
    ga_view part = a->view;
    ga_layout_narrow(&part.layout, axis, start, count);
    return ga_handle_new(a->queue, &part);
}
