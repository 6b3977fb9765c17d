/* The work on the device: from samples to levels in decibels. */
#pragma once

#include <gpuarray/gpuarray.h>

#include "audio.h"

enum { MAX_FRAME = 4096 };

/* The level of silence, in dB. A full-scale sine has 0. */
#define SILENCE (-160.0)

/* How a signal is cut up. */
typedef struct framing {
    int64_t length, hop; /* of a frame, in samples */
    int64_t group;       /* frames averaged into one column of the picture */
    int64_t columns;
    int top_bin; /* the highest one in the picture */
} framing;

/* The framing for a picture at most `width` columns wide. It has none if the signal is shorter
 * than a frame. */
framing framing_for(int64_t samples, int rate, int64_t width);

/* The samples that a framing covers. */
int64_t framing_span(const framing *plan);

/* Recipes, in the caller's scope. */
typedef struct levels {
    ga_array *image; /* (top_bin + 1, columns), the highest frequency first */
    ga_array *welch; /* (length / 2 + 1,), the mean over all frames */
} levels;

/* Takes framing_span(plan) samples of each channel. With GA_NEW as `stage`, the transforms run now,
 * once for both results. With GA_LAZY nothing runs, and the host reference can interpret the whole.
 */
levels analyse(ga_array *stage, ga_queue *q, const audio *sound, const framing *plan);
