/* What the FIR filters, the IIR filters and their streams share. The functions that give an array
 * build it in the caller's scope, and pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include <gpuarray/filter.h>

#include "signal/common.h"

/* Checks the options that do not depend on an array, and settles `up` and `down`. */
ga_status ga_filter_options_read(ga_filter_opts *options, const ga_filter_opts *opts,
                                 bool may_resample);

/* Checks that the argument `what` is an array, and finds the axis that it is filtered along. */
ga_status ga_filter_axis(const ga_array *x, const char *what, ga_ints axes, int *axis);

ga_status ga_taps_check(const ga_array *taps);

/* Checks that so many samples can be counted at the higher rate. */
ga_status ga_upsampling_check(int64_t samples, int64_t up);

/* A direct convolution of floats of one precision and one rank, which broadcast on the axes that
 * are not filtered. `counts` has the number of results along each of the others, in their order. */
ga_array *ga_fir(const ga_array *x, const ga_array *taps, ga_fir_node how, const int64_t *counts);

/* SciPy's filter for a change of rate by up / down, in lowest terms: a Kaiser window on a sinc that
 * has so many zeros on each side, which lie the larger of those numbers apart. */
enum { GA_RESAMPLING_ZEROS = 10 };
ga_array *ga_resampling_taps(ga_queue *queue, ga_dtype dtype, int64_t up, int64_t down);
