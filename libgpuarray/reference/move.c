/* The nodes that only move elements: gathers and concatenations. */
#include "base/error.h"
#include "layout/rearrange.h"
#include "reference/evaluator.h"
#include "reference/walk.h"

/* A gather's source along its axis. */
typedef struct line {
    const ga_host_view *source;
    int64_t first, stride, extent;
} line;

static ga_estimate element_of(ga_dtype dtype, const line *from, int64_t coordinate)
{
    return ga_estimate_at(dtype, from->source, from->first + coordinate * from->stride);
}

/* A coordinate that is uncertain may give any element that it can reach, if those are few. */
static ga_estimate taken(ga_dtype dtype, const line *from, const ga_estimate *coordinate)
{
    enum { MOST_REACHED = 4096 };
    ga_estimate x = element_of(dtype, from, (int64_t)coordinate->value.bits);
    for (int i = 0; i < coordinate->outcomes.count; i++) {
        const ga_interval reach = coordinate->outcomes.intervals[i];
        if (reach.high - reach.low >= MOST_REACHED || reach.low < 0 ||
            reach.high >= (double)from->extent)
            return ga_estimate_unknown(dtype, x.value);
        for (int64_t at = (int64_t)reach.low; at <= (int64_t)reach.high; at++) {
            const ga_estimate other = element_of(dtype, from, at);
            x = ga_estimate_either(dtype, &x, &other);
        }
    }
    return x;
}

/* Whether the same element is taken again and again along an axis, as for the edge of a pad. */
static bool is_taken_again(const ga_host_view *coordinates, const ga_walk *at, const ga_walk *lines,
                           ga_value coordinate)
{
    enum { DISTANCE = 8 };
    for (int axis = 0; axis < at->layout.rank; axis++) {
        const int64_t earlier = at->layout.offset - DISTANCE * at->layout.strides[axis];
        if (at->index[axis] >= DISTANCE && lines->layout.strides[axis] == 0 &&
            ga_value_at(GA_I64, coordinates, earlier).bits == coordinate.bits)
            return true;
    }
    return false;
}

ga_status ga_evaluate_gather(const ga_evaluation *job)
{
    const ga_host_view *source = &job->inputs[0], *coordinates = &job->inputs[1];
    const int axis = job->node->gather.axis;
    const ga_layout starts =
        ga_layout_line_starts(&source->layout, GA_AXIS_BIT(axis), coordinates->layout.shape);
    line from = {source, 0, source->layout.strides[axis], source->layout.shape[axis]};
    ga_walk at = ga_walk_over(&coordinates->layout), lines = ga_walk_over(&starts);
    for (int64_t index = 0; index < job->result->count; index++, ga_walk_next(&at)) {
        from.first = ga_walk_next(&lines);
        const ga_estimate coordinate = ga_estimate_at(GA_I64, coordinates, at.layout.offset);
        ga_estimate x = taken(job->node->dtype, &from, &coordinate);
        if (ga_bound_limit(x.bound) > 0 &&
            is_taken_again(coordinates, &at, &lines, coordinate.value))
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
