/* The nodes that only move elements: gathers and concatenations. */
#include "base/error.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

static ga_estimate element_of(ga_dtype dtype, const ga_host_view *source, int64_t ordinal)
{
    const ga_layout *layout = &source->layout;
    int64_t position = layout->offset;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        position += ordinal % layout->shape[axis] * layout->strides[axis];
        ordinal /= layout->shape[axis];
    }
    return ga_estimate_at(dtype, source, position);
}

/* An index that is uncertain may give any element that it can reach, if those are few. */
static ga_estimate taken(ga_dtype dtype, const ga_host_view *source, const ga_estimate *ordinal)
{
    enum { MOST_REACHED = 4096 };
    ga_estimate x = element_of(dtype, source, (int64_t)ordinal->value.bits);
    for (int i = 0; i < ordinal->outcomes.count; i++) {
        const ga_interval reach = ordinal->outcomes.intervals[i];
        if (reach.high - reach.low >= MOST_REACHED || reach.low < 0 ||
            reach.high >= (double)ga_layout_size(&source->layout))
            return ga_estimate_unknown(dtype, x.value);
        for (int64_t at = (int64_t)reach.low; at <= (int64_t)reach.high; at++) {
            const ga_estimate other = element_of(dtype, source, at);
            x = ga_estimate_either(dtype, &x, &other);
        }
    }
    return x;
}

/* Whether the same element is taken again and again along an axis, as for the edge of a pad. */
static bool is_taken_again(const ga_host_view *ordinals, const ga_walk *at, ga_value ordinal)
{
    enum { DISTANCE = 8 };
    for (int axis = 0; axis < at->layout.rank; axis++) {
        const int64_t earlier = at->layout.offset - DISTANCE * at->layout.strides[axis];
        if (at->index[axis] >= DISTANCE &&
            ga_value_at(GA_I64, ordinals, earlier).bits == ordinal.bits)
            return true;
    }
    return false;
}

ga_status ga_evaluate_gather(const ga_evaluation *job)
{
    const ga_host_view *source = &job->inputs[0], *ordinals = &job->inputs[1];
    ga_walk at = ga_walk_over(&ordinals->layout);
    for (int64_t index = 0; index < job->result->count; index++, ga_walk_next(&at)) {
        const ga_estimate ordinal = ga_estimate_at(GA_I64, ordinals, at.layout.offset);
        ga_estimate x = taken(job->node->dtype, source, &ordinal);
        if (ga_bound_limit(x.bound) > 0 && is_taken_again(ordinals, &at, ordinal.value))
            x.bound = ga_bound_all_shared(x.bound);
        GA_TRY(ga_host_array_set(job->result, index, &x));
    }
    return GA_OK;
}

ga_status ga_evaluate_concat(const ga_evaluation *job)
{
    const int axis = job->node->concat_axis;
    ga_layout region = job->layout;
    for (const ga_host_view *part = job->inputs; part < job->inputs + job->node->input_count;
         part++) {
        region.shape[axis] = part->layout.shape[axis];
        const bool is_broadcast = part->layout.strides[axis] == 0 && region.shape[axis] > 1;
        ga_walk from = ga_walk_over(&part->layout), to = ga_walk_over(&region);
        for (int64_t left = ga_layout_size(&region); left > 0; left--) {
            ga_estimate x = ga_estimate_at(job->node->dtype, part, ga_walk_next(&from));
            if (is_broadcast)
                x.bound = ga_bound_all_shared(x.bound);
            GA_TRY(ga_host_array_set(job->result, ga_walk_next(&to), &x));
        }
        region.offset += region.shape[axis] * region.strides[axis];
    }
    return GA_OK;
}
