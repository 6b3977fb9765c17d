/* The one path from a described operation to its result. */
#pragma once

#include "array/handle.h"

typedef enum ga_casting {
    GA_CASTING_SAME_KIND,  /* an operation's result */
    GA_CASTING_ASSIGNMENT, /* copy, set and astype: anything but complex to real */
} ga_casting;

/* Does with `value` what `out` asks for: broadcasts and runs it into an array, runs it into a new
 * one, or wraps it as a recipe. The value's node may be a draft.
 *
 * `inputs` are the call's array arguments, which settle the queue; NULL entries, for numbers, are
 * skipped. Returns as an operation does. */
ga_array *ga_submit(ga_array *out, const ga_view *value, ga_casting casting,
                    const ga_array *const *inputs, int input_count);

/* The same for an operation on `a` that does not broadcast: an array `out` must have the value's
 * shape. */
ga_array *ga_submit_exact(ga_array *out, const ga_view *value, ga_casting casting,
                          const ga_array *a);

/* Checks that `out`, if it is an array, has just the shape of `result`. */
ga_status ga_submit_check_exact(const ga_array *out, const ga_layout *result);

/* The queue that a call runs on. */
ga_status ga_submit_queue(const ga_array *out, const ga_array *const *inputs, int input_count,
                          ga_queue **queue);

ga_status ga_casting_check(ga_dtype from, ga_dtype to, ga_casting casting);

/* Checks that a value can go into `out`, and gives it that shape. An assignment also takes a value
 * with more axes, if the leading ones have extent 1. */
ga_status ga_submit_fit(ga_view *value, const ga_view *out, ga_casting casting);

/* Runs a value into a view of its shape, of which either may be empty. */
ga_status ga_submit_run(ga_queue *queue, const ga_view *out, const ga_view *value);
