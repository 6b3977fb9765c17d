/* Elements in host memory, and walks over them. */
#pragma once

#include "layout/value.h"
#include "recipe/node.h"

/* A view whose source has been brought to the host. */
typedef struct ga_host_view {
    const ga_view *view;
    const char *bytes; /* of a buffer or a node, from the element at position `first` */
    int64_t first;
    ga_dtype stored;      /* the view's dtype, or the one that a root's result was asked for in */
    const double *bounds; /* of a node, in a run that carries them; else NULL */
} ga_host_view;

static inline ga_value ga_element_at(const ga_host_view *host, int64_t position)
{
    switch (host->view->source) {
    case GA_SOURCE_INDEX:
        return ga_value_signed(position);
    case GA_SOURCE_NUMBER:
        return ga_value_load(host->stored, host->view->number.bytes);
    default:
        return ga_value_load(host->stored,
                             host->bytes + (position - host->first) * ga_dtype_bytes(host->stored));
    }
}

static inline ga_value ga_element_as(ga_dtype dtype, const ga_host_view *host, int64_t position)
{
    const ga_value value = ga_element_at(host, position);
    return dtype == host->stored ? value : ga_value_cast(dtype, value);
}

/* A C-contiguous result. */
typedef struct ga_host_result {
    ga_dtype dtype;
    char *bytes;
    ga_layout layout;
    double *bounds;  /* zeroed, if they are wanted: see bound.h */
    bool is_lenient; /* as for GA_BYSTANDER */
} ga_host_result;

static inline void ga_set_element(const ga_host_result *result, int64_t position, ga_value value)
{
    ga_value_store(result->dtype, result->bytes + position * ga_dtype_bytes(result->dtype), value);
}

/* The positions of a layout's elements in C order, along some of its axes. */
typedef struct ga_walk {
    ga_layout layout; /* its offset is the next position */
    int64_t index[GA_MAX_RANK];
} ga_walk;

/* A walk stays at index 0 of the axes that are left out. */
static inline ga_walk ga_walk_along(const ga_layout *layout, ga_axes axes)
{
    ga_walk walk = {.layout.offset = layout->offset};
    for (int axis = 0; axis < layout->rank; axis++)
        if (axes & GA_AXIS_BIT(axis))
            ga_layout_append(&walk.layout, layout->shape[axis], layout->strides[axis]);
    return walk;
}

static inline ga_walk ga_walk_over(const ga_layout *layout)
{
    return ga_walk_along(layout, ga_every_axis(layout->rank));
}

/* After the last position, the walk starts again. */
static inline int64_t ga_walk_next(ga_walk *walk)
{
    ga_layout *layout = &walk->layout;
    const int64_t position = layout->offset;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (++walk->index[axis] < layout->shape[axis]) {
            layout->offset += layout->strides[axis];
            break;
        }
        layout->offset -= (layout->shape[axis] - 1) * layout->strides[axis];
        walk->index[axis] = 0;
    }
    return position;
}

/* One element of a map whose operation has a host function, unrounded. */
ga_value ga_map_on_host(const ga_node *node, const ga_value *operands);

/* Fills a non-empty result from the node's inputs. One for each ga_node_kind. */
typedef ga_status ga_evaluator(const ga_node *node, const ga_host_view *inputs,
                               const ga_host_result *result);
ga_evaluator ga_evaluate_map, ga_evaluate_gather, ga_evaluate_concat;
ga_evaluator ga_evaluate_reduce, ga_evaluate_scan, ga_evaluate_fft;
