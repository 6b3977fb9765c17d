/* Joining, repeating, shifting, padding and indexing, as NumPy's functions of these names do. `out`
 * is GA_NEW, GA_LAZY or an array of exactly the result's shape, and may overlap the inputs. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>

#define GA_MAX_JOINED 4096 /* arrays in one ga_concat or ga_stack */

/* One array or more, joined along an axis that they have, or along a new one:
 * ga_concat(GA_NEW, GA_ARGS(a, b), 0). Their dtypes are promoted, and their other extents agree. */
GA_API ga_array *ga_concat(ga_array *out, ga_args arrays, int axis);
GA_API ga_array *ga_stack(ga_array *out, ga_args arrays, int axis);

/* `a` repeated along each axis. Whichever of its shape and `repeats` is shorter gets leading 1s;
 * together they may hold GA_MAX_RANK numbers above 1. */
GA_API ga_array *ga_tile(ga_array *out, const ga_array *a, ga_ints repeats);

/* Each element `repeats` times in a row, along an axis. */
GA_API ga_array *ga_repeat(ga_array *out, const ga_array *a, int64_t repeats, int axis);

/* The elements (i, j) of the last two axes with j <= i + k, or with j >= i + k, and zeros in place
 * of the others. A vector stands for each row of a square matrix. */
GA_API ga_array *ga_tril(ga_array *out, const ga_array *a, int64_t k);
GA_API ga_array *ga_triu(ga_array *out, const ga_array *a, int64_t k);

/* Moves elements towards the end of distinct axes, and those that fall off to the beginning. There
 * is one shift, of either sign, for each axis or for all of them. With GA_DEFAULT_AXES the
 * elements move in C order, as if `a` were flat. */
GA_API ga_array *ga_roll(ga_array *out, const ga_array *a, ga_ints shifts, ga_ints axes);

typedef enum ga_pad_mode {
    GA_PAD_CONSTANT,  /* 0 0 | a b c | 0 0 */
    GA_PAD_EDGE,      /* a a | a b c | c c */
    GA_PAD_WRAP,      /* b c | a b c | a b */
    GA_PAD_REFLECT,   /* c b | a b c | b a */
    GA_PAD_SYMMETRIC, /* b a | a b c | c b */
} ga_pad_mode;

/* Extends the axes at both ends. `before` and `after` each hold one width for each axis or for all
 * of them; a width may exceed its axis. Only a constant can extend an empty axis. */
GA_API ga_array *ga_pad(ga_array *out, const ga_array *a, ga_ints before, ga_ints after,
                        ga_pad_mode mode);

/* The same with a number or a 0-d array, which is cast to the dtype of `a`. */
GA_API ga_array *ga_pad_constant(ga_array *out, const ga_array *a, ga_ints before, ga_ints after,
                                 ga_operand value);
#define ga_pad_constant(out, a, before, after, value) \
    ga_pad_constant(out, a, before, after, GA_ONCE_(value))

/* In the next two, `indices` is an array of integers, and a negative one counts from the end. The
 * device checks them: one that is out of bounds touches no memory outside the array, and makes the
 * next wait for the result or for what follows from it, such as a ga_read on any queue, fail with
 * GA_ERR_BOUNDS. So does a ga_event_poll that finds it ended, or else freeing the queue. */

/* a[:, ..., indices], where the axes of `indices` take the place of `axis`. A bad index gives the
 * elements of index 0. */
GA_API ga_array *ga_take(ga_array *out, const ga_array *a, const ga_array *indices, int axis);

typedef enum ga_index_mode {
    GA_INDEX_RAISE, /* as ga_take */
    GA_INDEX_WRAP,  /* modulo the extent */
    GA_INDEX_CLIP,  /* the nearest that is in bounds, so 0 for any negative one */
} ga_index_mode;
GA_API ga_array *ga_take_with_mode(ga_array *out, const ga_array *a, const ga_array *indices,
                                   int axis, ga_index_mode mode);

/* From each line along `axis`, the elements at that line's own indices, such as those of
 * ga_argsort. The two have one rank, and broadcast on the other axes. */
GA_API ga_array *ga_take_along_axis(ga_array *out, const ga_array *a, const ga_array *indices,
                                    int axis);

/* Writes `values`, taken in C order and repeated if they are too few, to these C-order positions of
 * `dst`, and returns it. They are cast as ga_copy casts. A bad index writes nothing. Of the values
 * for one position the last wins: unless there is only one value, that takes 4 bytes of scratch for
 * each element of `dst`, and fewer than 2^31 indices. */
GA_API ga_array *ga_put(ga_array *dst, const ga_array *indices, ga_operand values);
#define ga_put(dst, indices, values) ga_put(dst, indices, GA_ONCE_(values))

/* Adds `values`, broadcast to the shape of `indices`, at these C-order positions of `dst`, and
 * returns it. A repeated position gets all its values, summed as in ga_bincount. A bad index adds
 * nothing. The sum must be of the kind of `dst`, as for ga_add into an array. */
GA_API ga_array *ga_add_at(ga_array *dst, const ga_array *indices, ga_operand values);
#define ga_add_at(dst, indices, values) ga_add_at(dst, indices, GA_ONCE_(values))
