#pragma once

#include "layout/layout.h"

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
