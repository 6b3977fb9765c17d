#include <gpuarray/copy.h>
#include <gpuarray/scope.h>
#include <gpuarray/transfer.h>

#include "array/operand.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "layout/slice.h"
#include "recipe/draft.h"
#include "runtime/queue/queue.h"

static ga_array *copy_through_host(ga_array *out, const ga_array *src)
{
    const ga_dtype dtype = src->view.dtype;
    const size_t bytes = (size_t)(ga_layout_size(&src->view.layout) * ga_dtype_bytes(dtype));
    void *data = ga_reallocate(NULL, 1, bytes);
    ga_array *moved = NULL;
    if (data && ga_read(data, bytes, dtype, src) == GA_OK)
        moved = ga_from_host(out->queue, dtype, ga_layout_shape(&src->view.layout), data);
    free(data);
    if (!moved)
        return NULL;
    out = ga_submit(out, &moved->view, GA_CASTING_ASSIGNMENT, NULL, 0);
    ga_free(moved);
    return out;
}

ga_array *(ga_copy)(ga_array *out, ga_operand src)
{
    GA_ENTER();
    ga_view value;
    if (ga_operand_check(&src, "the source") != GA_OK ||
        ga_operand_view(&value, &src, ga_is_handle(out) ? out->view.dtype : GA_AUTO) != GA_OK)
        return NULL;
    const ga_array *array = ga_array_in(&src);
    if (array && ga_is_handle(out) && ga_context_of(array->queue) != ga_context_of(out->queue))
        return copy_through_host(out, array);
    return ga_submit(out, &value, GA_CASTING_ASSIGNMENT, &array, 1);
}

ga_array *ga_astype(ga_array *out, const ga_array *a, ga_dtype dtype)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK || ga_dtype_check(dtype) != GA_OK ||
        ga_casting_check(a->view.dtype, dtype, GA_CASTING_ASSIGNMENT) != GA_OK)
        return NULL;
    if (dtype == a->view.dtype)
        return ga_submit(out, &a->view, GA_CASTING_ASSIGNMENT, &a, 1);
    ga_node cast;
    ga_view value;
    ga_draft_cast(&cast, &value, &a->view, dtype);
    return ga_submit(out, &value, GA_CASTING_ASSIGNMENT, &a, 1);
}

ga_array *ga_transpose(ga_array *out, const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    if (ga_handle_check(a, "a") != GA_OK)
        return NULL;
    ga_view value = a->view;
    if (ga_layout_permute(&value.layout, axes) != GA_OK)
        return NULL;
    return ga_submit_exact(out, &value, GA_CASTING_ASSIGNMENT, a);
}

/* Makes `part` a handle on the stack, which borrows from `whole` and is never freed. */
static ga_status take_region(ga_array *part, const ga_array *whole, ga_ranges region,
                             const char *what)
{
    GA_TRY(ga_handle_check(whole, what));
    *part = (ga_array){.view = whole->view, .queue = whole->queue, .read_only = whole->read_only};
    return ga_layout_slice(&part->view.layout, region, GA_BOUNDS_REFUSE);
}

ga_array *(ga_set_ranges)(ga_array *dst, ga_ranges region, ga_operand value)
{
    GA_ENTER();
    ga_array part;
    return take_region(&part, dst, region, "dst") == GA_OK && ga_copy(&part, value) ? dst : NULL;
}

ga_array *ga_copy_ranges(ga_array *dst, ga_ranges dst_region, const ga_array *src,
                         ga_ranges src_region)
{
    GA_ENTER();
    ga_array part;
    if (take_region(&part, src, src_region, "src") != GA_OK)
        return NULL;
    return ga_set_ranges(dst, dst_region, &part);
}

ga_array *(ga_set_region)(ga_array *dst, const char *region, ga_operand value)
{
    GA_ENTER();
    ga_subscript subscript;
    if (ga_subscript_parse(region ? region : "", &subscript) != GA_OK)
        return NULL;
    return ga_set_ranges(dst, ga_subscript_ranges(&subscript), value);
}

ga_array *ga_copy_region(ga_array *dst, const char *dst_region, const ga_array *src,
                         const char *src_region)
{
    GA_ENTER();
    ga_subscript to, from;
    if (ga_subscript_parse(dst_region ? dst_region : "", &to) != GA_OK ||
        ga_subscript_parse(src_region ? src_region : "", &from) != GA_OK)
        return NULL;
    return ga_copy_ranges(dst, ga_subscript_ranges(&to), src, ga_subscript_ranges(&from));
}
