/* Views: new handles to the same elements. They never copy, launch or wait, and return NULL on
 * failure. A view keeps its array's memory alive. A view of a read-only array is read-only, and a
 * view of a recipe is a recipe. A negative axis counts from the last. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/range.h>

/* NumPy's a[...], with the subscript made as by printf: ga_slice(a, "%d:, ::-1, ..., None", i).
 * Ranges are clamped to their axes; a lone index that is outside its axis is GA_ERR_BOUNDS. */
GA_API ga_array *ga_slice(const ga_array *a, const char *format, ...) GA_PRINTF_(2, 3);
GA_API ga_array *ga_slice_ranges(const ga_array *a, ga_ranges ranges);

/* Axis k of the view is axis axes[k] of `a`. GA_ALL_AXES and GA_DEFAULT_AXES reverse them. */
GA_API ga_array *ga_permute(const ga_array *a, ga_ints axes);

/* Axis `from` becomes axis `to`, and the others keep their order. */
GA_API ga_array *ga_moveaxis(const ga_array *a, int from, int to);

/* The same elements in C order. One extent may be -1, for whatever is left. If no strides give that
 * shape it is GA_ERR_SHAPE, and you reshape a copy instead; a recipe takes any shape of its size.
 */
GA_API ga_array *ga_reshape(const ga_array *a, ga_ints shape);

/* Removes axes of extent 1. GA_ALL_AXES and GA_DEFAULT_AXES remove all that there are. */
GA_API ga_array *ga_squeeze(const ga_array *a, ga_ints axes);

/* Inserts axes of extent 1, at these places of the result. */
GA_API ga_array *ga_expand_dims(const ga_array *a, ga_ints axes);

/* Reverses the order of the elements along the axes. GA_DEFAULT_AXES is all of them. */
GA_API ga_array *ga_flip(const ga_array *a, ga_ints axes);

/* Always read-only. */
GA_API ga_array *ga_broadcast_to(const ga_array *a, ga_ints shape);

/* Windows of `length` elements, `hop` apart. `axis` counts the whole windows, of which there must
 * be one, and a new last axis runs through each. Read-only if they overlap. */
GA_API ga_array *ga_windows(const ga_array *a, int axis, int64_t length, int64_t hop);

/* Replaces two axes by a last one that runs through their elements (k, k + offset). Unlike NumPy's,
 * it can be written to. */
GA_API ga_array *ga_diagonal(const ga_array *a, int64_t offset, int axis1, int axis2);

/* The parts of a complex array, in place. The real part of any other array is that array, and its
 * imaginary part is a recipe of zeros. */
GA_API ga_array *ga_real_view(const ga_array *a);
GA_API ga_array *ga_imag_view(const ga_array *a);

/* The same bytes as another dtype, like NumPy's a.view(dtype): 2n floats of interleaved I/Q are n
 * complex numbers. If the element size changes, so does the last extent. That axis must then be
 * contiguous, and the offset and the other strides whole numbers of the new elements. Only the
 * bytes 0 and 1 are bools. */
GA_API ga_array *ga_reinterpret(const ga_array *a, ga_dtype dtype);

/* A view with strides of your own, whose first element is `offset` past that of `a`; both count
 * elements. It is GA_ERR_BOUNDS to reach below the lowest element of `a` or above its highest.
 * Read-only unless each stride steps over all that the smaller ones reach, so that no two elements
 * can coincide. A recipe counts as C-contiguous. */
GA_API ga_array *ga_as_strided(const ga_array *a, ga_ints shape, ga_ints strides, int64_t offset);

/* The same array, for work on another queue of its context. */
GA_API ga_array *ga_on_queue(const ga_array *a, ga_queue *q);
