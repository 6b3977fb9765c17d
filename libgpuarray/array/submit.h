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
