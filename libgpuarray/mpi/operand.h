/* The arrays of a collective call, through the core's public API. Handles go to the open scope. */
#pragma once

#include <gpuarray/array.h>

#include "base/error.h"
#include "mpi/collective.h"

/* The outcome of a call that returns a pointer. */
static inline ga_status ga_status_of(const void *result)
{
    return result ? GA_OK : ga_never_ok(ga_last_status());
}

static inline size_t ga_bytes_in(const ga_array *a)
{
    return (size_t)ga_size(a) * ga_dtype_size(ga_dtype_of(a));
}

static inline ga_ints ga_box_shape(const ga_box *box)
{
    return (ga_ints){box->shape, box->rank};
}

static inline ga_shape_string ga_box_text(const ga_box *box)
{
    return ga_shape_text(box->rank, box->shape);
}

bool ga_box_has_shape(const ga_box *box, ga_ints shape);

ga_array *ga_box_view(const ga_array *a, const ga_box *box);

/* Checks that `*a` has the shape of `part`, and replaces it by a view on the team's queue. */
ga_status ga_take_input(ga_collective *call, const ga_array **a, const ga_box *part,
                        const char *what);

/* Likewise, and states the dtype among the terms: for the argument `a` of every rank. */
ga_status ga_take_part(ga_collective *call, const ga_array **a, const ga_box *part);

/* Likewise for `out`, which it allocates if it is GA_NEW. */
ga_status ga_take_output(ga_collective *call, ga_array **out, ga_dtype dtype, ga_ints shape);

/* Whether two arrays, which are not recipes, are views of one buffer. */
bool ga_share_memory(const ga_array *a, const ga_array *b);

/* Replaces `*a` by a copy if it is a recipe, whose pieces might each repeat all its work, or if
 * writing to `out`, which may be NULL, could change it. */
ga_status ga_settle(const ga_array **a, const ga_array *out);

/* An array like the whole of `d`, with no memory to speak of: the core checks a lazy call on it,
 * and gives the result's dtype and shape. */
ga_array *ga_stand_in(const ga_array *part, const ga_distribution *d);
