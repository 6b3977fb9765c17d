/* Reading a ga_fft_opts, for every transform that takes one. */
#pragma once

#include <gpuarray/fft.h>

#include "array/handle.h"
#include "layout/shape.h"

typedef struct ga_fft_request {
    ga_fft_opts options;
    ga_axis_list axes;
    int64_t lengths[GA_MAX_RANK]; /* one for each of `axes`, from 1 up */
} ga_fft_request;

/* Checks the argument `a` and the options, and settles the axes and their lengths. `is_halved` says
 * that the last of the axes holds half a spectrum, which changes its default length. */
ga_status ga_fft_request_read(ga_fft_request *request, const ga_array *a, const ga_fft_opts *opts,
                              bool is_halved);

/* What multiplies the plain sums, if a plain round trip would multiply the data by `period`. */
double ga_fft_norm_scale(ga_fft_norm norm, bool inverse, int64_t period);
