/* Checking the shapes and axes that users give, and broadcasting. */
#pragma once

#include "layout/layout.h"

/* What ga_shape and ga_strides give when they fail. */
#define GA_FAILED_INTS ((ga_ints){NULL, -2})

/* Checks that the argument `what` is a list of at most GA_MAX_RANK integers. */
ga_status ga_ints_check(ga_ints list, const char *what);

/* Checks that no extent is negative either, and that the size is within GA_MAX_SIZE. */
ga_status ga_shape_check(ga_ints shape);

ga_status ga_rank_check(int64_t rank);

static inline ga_ints ga_layout_shape(const ga_layout *layout)
{
    return (ga_ints){layout->shape, layout->rank};
}

static inline bool ga_layout_has_shape(const ga_layout *layout, int rank, const int64_t *shape)
{
    if (layout->rank != rank)
        return false;
    for (int axis = 0; axis < rank; axis++)
        if (layout->shape[axis] != shape[axis])
            return false;
    return true;
}

/* Widens a shape, which has room for GA_MAX_RANK extents, to what it and `other` broadcast to.
 * Start from rank 0 to find the common shape of several layouts. */
ga_status ga_shape_broadcast(int *rank, int64_t *shape, const ga_layout *other);

/* Stretches a layout to a valid shape. New axes, and those of extent 1 that grow, get stride 0. */
ga_status ga_layout_broadcast(ga_layout *layout, int rank, const int64_t *shape);

/* Checks an axis, and counts a negative one from the last. */
ga_status ga_axis_resolve(int64_t axis, int rank, int *resolved);

/* Distinct axes, in the order in which they were given. */
typedef struct ga_axis_list {
    int count;
    int axes[GA_MAX_RANK];
    ga_axes set;
} ga_axis_list;

/* Resolves each axis, and refuses repeats. GA_ALL_AXES gives every axis and GA_DEFAULT_AXES those
 * of `fallback`, both in rising order. */
ga_status ga_axes_resolve(ga_ints axes, int rank, ga_axes fallback, ga_axis_list *list);
