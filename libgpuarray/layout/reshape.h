/* Views that regroup a layout's elements, or their bytes, in C order. Whether one exists depends on
 * the strides, so checking the request and making the view are apart. */
#pragma once

#include "layout/shape.h"

/* Checks that a user's shape has the layout's size, and copies it with its one -1 filled in. */
ga_status ga_reshape_resolve(const ga_layout *layout, ga_ints shape, int64_t *resolved);

/* Gives the layout a shape of its size. If no strides can, returns false and leaves it alone. */
bool ga_layout_reshape(ga_layout *layout, int rank, const int64_t *shape);

/* Checks that the last axis holds a whole number of elements of `new_bytes`. */
ga_status ga_reinterpret_check(const ga_layout *layout, int64_t old_bytes, int64_t new_bytes);

/* Counts a checked layout in elements of `new_bytes`, which changes its last extent. If that axis
 * is not contiguous, or the elements would be misaligned, returns false and leaves it alone. */
bool ga_layout_reinterpret(ga_layout *layout, int64_t old_bytes, int64_t new_bytes);

/* From complex elements to their real (0) or imaginary (1) parts. */
void ga_layout_take_part(ga_layout *layout, int part);
