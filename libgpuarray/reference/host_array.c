#include "reference/host_array.h"

#include "base/error.h"
#include "base/memory.h"
#include "reference/bound_map.h"

ga_status ga_host_array_reserve(ga_host_array *array, bool has_estimates)
{
    const size_t count = (size_t)array->count;
    if (!array->bytes && !(array->bytes = ga_allocate(count, ga_dtype_size(array->dtype))))
        return GA_ERR_MEMORY;
    if (!has_estimates || array->noise)
        return GA_OK;
    const bool has_room = (array->noise = ga_allocate(count, sizeof *array->noise)) &&
                          (array->rounding = ga_allocate(count, sizeof *array->rounding)) &&
                          (array->shared = ga_allocate(count, sizeof *array->shared)) &&
                          (array->outcomes = ga_allocate(count, sizeof *array->outcomes));
    return has_room ? GA_OK : GA_ERR_MEMORY;
}

void ga_host_array_free(ga_host_array *array)
{
    free(array->bytes);
    free(array->noise);
    free(array->rounding);
    free(array->shared);
    free((void *)array->outcomes);
    ga_arena_free(&array->arena);
    *array = (ga_host_array){0};
}

ga_estimate ga_host_array_get(const ga_host_array *array, int64_t index)
{
    ga_estimate x = {
        .value = ga_value_load(array->dtype, array->bytes + index * ga_dtype_bytes(array->dtype))};
    if (array->has_shared && array->outcomes[index])
        x.outcomes = *array->outcomes[index];
    else if (array->noise)
        x.bound = ga_host_array_bound(array, index);
    return x;
}

/* Writing a zero over a zero would make its page take memory. */
void ga_host_array_set_shared(ga_host_array *array, int64_t index, double shared)
{
    array->has_shared |= shared > 0;
    if (shared > 0 || (array->has_shared && array->shared[index]))
        array->shared[index] = ga_pack(shared);
    if (array->has_shared && array->outcomes[index])
        array->outcomes[index] = NULL;
}

ga_status ga_host_array_set(ga_host_array *array, int64_t index, const ga_estimate *x)
{
    ga_host_array_set_value(array, index, x->value);
    if (!array->noise)
        return GA_OK;
    array->noise[index] = ga_pack(x->bound.noise);
    array->rounding[index] = ga_pack(x->bound.rounding);
    ga_host_array_set_shared(array, index, x->bound.shared);
    if (!ga_estimate_has_outcomes(x))
        return GA_OK;

    ga_outcomes *kept = ga_arena_duplicate(&array->arena, &x->outcomes, sizeof *kept);
    if (!kept)
        return GA_ERR_MEMORY;
    const size_t tie_bytes = (size_t)kept->tie_count * sizeof *kept->ties;
    if (kept->ties && !(kept->ties = ga_arena_duplicate(&array->arena, kept->ties, tie_bytes)))
        return GA_ERR_MEMORY;
    array->outcomes[index] = kept;
    array->has_shared = true;
    return GA_OK;
}

/* ---- Views ---- */

ga_value ga_value_at(ga_dtype dtype, const ga_host_view *view, int64_t position)
{
    const char *bytes = view->array.bytes;
    const ga_value value =
        bytes ? ga_value_load(view->dtype,
                              bytes + (position * view->element_bytes - view->first_byte))
              : ga_value_signed(position);
    return dtype == view->dtype ? value : ga_value_cast(dtype, value);
}

/* Bytes that are seen as another dtype keep a bound only between complex numbers and their parts.
 */
static ga_estimate reinterpreted(const ga_host_view *view, int64_t position)
{
    const ga_host_array *array = &view->array;
    const int64_t own_bytes = ga_dtype_bytes(array->dtype), begin = position * view->element_bytes;
    ga_estimate x = {.value = ga_value_at(view->dtype, view, position)};
    for (int64_t at = begin / own_bytes; at * own_bytes < begin + view->element_bytes; at++) {
        const ga_estimate source = ga_host_array_get(array, at - array->first);
        x.bound = ga_bound_add(x.bound, 1, ga_estimate_bound(&source));
    }
    const double limit = ga_bound_limit(x.bound);
    const bool keeps_bound = ga_dtype_part(view->dtype) == ga_dtype_part(array->dtype) &&
                             ga_value_is_finite(x.value) && isfinite(limit);
    return limit == 0 || keeps_bound ? x : ga_estimate_unknown(view->dtype, x.value);
}

ga_estimate ga_estimate_at(ga_dtype dtype, const ga_host_view *view, int64_t position)
{
    const ga_host_array *array = &view->array;
    ga_estimate x = !array->noise ? (ga_estimate){.value = ga_value_at(view->dtype, view, position)}
                    : array->dtype == view->dtype
                        ? ga_host_array_get(array, position - array->first)
                        : reinterpreted(view, position);
    if (dtype == view->dtype)
        return x;
    ga_estimate_allow_flushing(view->dtype, &x);
    x = ga_estimate_cast(dtype, view->dtype, &x);
    ga_estimate_allow_flushing(dtype, &x);
    return x;
}

ga_status ga_host_array_set_unknown(ga_host_array *array)
{
    const ga_estimate x = ga_estimate_unknown(array->dtype, ga_value_real(0));
    for (int64_t index = 0; index < array->count; index++)
        GA_TRY(ga_host_array_set(array, index, &x));
    return GA_OK;
}
