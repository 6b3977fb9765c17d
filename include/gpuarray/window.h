/* Window functions, as in scipy.signal.windows. `out` is GA_NEW, GA_LAZY or an array of shape
 * (length,). The dtype is f16, f32 or f64, which GA_AUTO gives; only f64 needs a device with fp64.
 *
 * The values are computed on the host, in double, and written as by ga_write. A recipe holds them
 * in device memory too, so a kernel that uses a window only has to load it. */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_KAISER_BETA 700

typedef enum ga_symmetry {
    GA_SYMMETRIC, /* the last value is the first: for designing filters */
    GA_PERIODIC,  /* the one after the last would be: for spectra */
} ga_symmetry;

GA_API ga_array *ga_hann(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                         ga_symmetry symmetry);
GA_API ga_array *ga_hamming(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                            ga_symmetry symmetry);
GA_API ga_array *ga_blackman(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                             ga_symmetry symmetry);

/* `beta` is from 0, for a rectangle, to GA_MAX_KAISER_BETA. */
GA_API ga_array *ga_kaiser(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                           ga_symmetry symmetry, double beta);
