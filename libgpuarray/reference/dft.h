/* The forward discrete Fourier transform on the host: any length, long double, O(n log n). */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_HOST_DFT ((int64_t)1 << 32)

/* One transform, in place. */
ga_status ga_host_dft(long double _Complex *data, int64_t n);

/* The tables and scratch for many transforms of one length, on one thread at a time. */
typedef struct ga_dft ga_dft;

/* For n >= 1. */
ga_status ga_dft_new(int64_t n, ga_dft **dft);
void ga_dft_run(ga_dft *dft, long double _Complex *data);
void ga_dft_free(ga_dft *dft);
