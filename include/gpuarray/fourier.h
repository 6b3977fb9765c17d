/* Signals that are made by changing a spectrum, with the meaning of SciPy's hilbert and resample.
 * Both take the signal as one period, and the other axes as a batch. The precision and the rules
 * for `out` are those of ga_fft. */
#pragma once

#include <gpuarray/fft.h>

/* The analytic signal of real input. Its real part is the input, cut or padded to `n`, and its
 * imaginary part is the Hilbert transform of that. The options must name one axis, and their `norm`
 * changes nothing. */
GA_API ga_array *ga_hilbert(ga_array *out, const ga_array *a, const ga_fft_opts *opts);

/* The same period in `length` samples, from 1 up: the spectrum is cut, or padded with zeros. Real
 * input gives a real result. The axis must not be empty. */
GA_API ga_array *ga_resample(ga_array *out, const ga_array *a, int64_t length, int axis);
