/* The options of the functions of spectral.h: checking them, and settling their defaults. */
#pragma once

#include <gpuarray/spectral.h>

#include "signal/common.h"

typedef struct ga_framing {
    ga_spectral_opts options;
    ga_queue *queue;
    ga_dtype precision;
} ga_framing;

/* Checks the arguments, and settles `rate`. The enums that are left at their defaults take those of
 * `defaults`, and `length` takes the window's, if there is one. `what` names the array. */
ga_status ga_framing_begin(ga_framing *framing, const ga_array *out, const ga_array *a,
                           const char *what, const ga_spectral_opts *opts,
                           const ga_spectral_opts *defaults);

/* Once `length` and `n` are settled: checks them, and settles `hop`. */
ga_status ga_framing_finish(ga_framing *framing);

/* The window as it was given, in the framing's precision. */
ga_array *ga_framing_given_window(const ga_framing *framing);

/* The same with a peak of 1, at which its squares neither overflow nor vanish. */
ga_array *ga_framing_window(const ga_framing *framing);

/* A 0-d recipe: what the scaling divides the transform of a frame by, under that window. */
ga_array *ga_framing_gain(const ga_framing *framing, const ga_array *window);
