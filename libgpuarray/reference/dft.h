/* The forward discrete Fourier transform on the host: any length, long double, O(n log n). */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_HOST_DFT ((int64_t)1 << 32)

/* One transform, in place. */
ga_status ga_host_dft(long double _Complex *data, int64_t n);
