/* Copies, casts and transposes. `out` is an array, GA_NEW or GA_LAZY, and may overlap the source in
 * any way: it is as if the source were read first.
 *
 * They cast as NumPy's assignment does, except that a complex number goes only to a complex dtype
 * or to bool, and that a float saturates in an integer dtype, where NaN gives 0. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>
#include <gpuarray/range.h>

/* out[...] = src, which is a number, an array or a recipe, and is broadcast. The copies are the
 * only calls whose arrays may be of different contexts: then they go through the host, and wait. */
GA_API ga_array *ga_copy(ga_array *out, ga_operand src);
#define ga_copy(out, src) ga_copy(out, GA_ONCE_(src))

#define GA_MAX_COPIES 64 /* in one ga_copy_many */

typedef struct ga_copy_pair {
    ga_array *out;         /* an array or a writable view */
    const ga_array *value; /* an array or a recipe, which is broadcast */
} ga_copy_pair;

typedef struct ga_copies {
    const ga_copy_pair *v;
    int n;
} ga_copies;
#define GA_COPIES(...) GA_LIST_(ga_copies, ga_copy_pair, __VA_ARGS__)

/* Several copies as one job, which computes what the values share once:
 * ga_copy_many(GA_COPIES({peak, max}, {bin, argmax})). Every value sees memory as it was before the
 * call, so {a, b}, {b, a} swaps. The outputs must be on one queue and must not overlap one another,
 * and the values must be of that queue's context. */
GA_API ga_status ga_copy_many(ga_copies copies);

GA_API ga_array *ga_astype(ga_array *out, const ga_array *a, ga_dtype dtype);

/* A copy of ga_permute(a, axes). GA_ALL_AXES and GA_DEFAULT_AXES reverse the axes. */
GA_API ga_array *ga_transpose(ga_array *out, const ga_array *a, ga_ints axes);

/* dst[dst_region] = src[src_region], and dst[region] = value; they return `dst`. A region is a
 * subscript as ga_slice takes it, or NULL for the whole array. One that is not wholly inside its
 * array is GA_ERR_BOUNDS, and an empty one does nothing. */
GA_API ga_array *ga_copy_region(ga_array *dst, const char *dst_region, const ga_array *src,
                                const char *src_region);
GA_API ga_array *ga_set_region(ga_array *dst, const char *region, ga_operand value);
#define ga_set_region(dst, region, value) ga_set_region(dst, region, GA_ONCE_(value))

/* The same with the regions as data. */
GA_API ga_array *ga_copy_ranges(ga_array *dst, ga_ranges dst_region, const ga_array *src,
                                ga_ranges src_region);
GA_API ga_array *ga_set_ranges(ga_array *dst, ga_ranges region, ga_operand value);
#define ga_set_ranges(dst, region, value) ga_set_ranges(dst, region, GA_ONCE_(value))
