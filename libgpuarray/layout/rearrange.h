/* Views that rearrange a layout's axes. Each function changes its layout in place. Those that
 * return a status check what the user gave, and after a failure the layout means nothing. */
#pragma once

#include "layout/shape.h"

/* Axis k of the result is axis axes[k]. GA_ALL_AXES and GA_DEFAULT_AXES reverse the axes. */
ga_status ga_layout_permute(ga_layout *layout, ga_ints axes);

/* Removes axes of extent 1: by default, and for GA_ALL_AXES, all of them. */
ga_status ga_layout_squeeze(ga_layout *layout, ga_ints axes);

/* Inserts axes of extent 1, at these places of the result. */
ga_status ga_layout_expand(ga_layout *layout, ga_ints axes);

/* Reverses the elements along the axes: by default, all of them. */
ga_status ga_layout_flip(ga_layout *layout, ga_ints axes);

/* The axis counts the windows, and a new last one runs through each. */
ga_status ga_layout_windows(ga_layout *layout, int64_t axis, int64_t length, int64_t hop);

/* Replaces two axes by a last one that runs through their elements (k, k + offset). */
ga_status ga_layout_diagonal(ga_layout *layout, int64_t offset, int64_t row_axis,
                             int64_t column_axis);

/* A shape and strides of the user's, from `offset` past the layout's first element. They may reach
 * any element in the layout's span. */
ga_status ga_layout_restride(ga_layout *layout, ga_ints shape, ga_ints strides, int64_t offset);

/* Keeps element 0 of these axes, and removes them. */
void ga_layout_drop_axes(ga_layout *layout, ga_axes axes);

/* Adds an axis at a place, for which there must be room. */
void ga_layout_insert(ga_layout *layout, int axis, int64_t extent, int64_t stride);

/* Keeps `count` elements along an axis, from `start`. They must be there. */
void ga_layout_narrow(ga_layout *layout, int axis, int64_t start, int64_t count);

/* Where the lines along `axes` begin, as a layout of `shape`. That has the layout's extent on each
 * other axis, unless the extent is 1, which is broadcast. */
ga_layout ga_layout_line_starts(const ga_layout *layout, ga_axes axes, const int64_t *shape);
