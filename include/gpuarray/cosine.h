/* Cosine and sine transforms of types 1 to 4, with the meaning of SciPy's dctn, idctn, dstn and
 * idstn, except that by default they take only the last axis.
 *
 * The options, the precision and the rules for `out` are those of ga_fft. Real input gives a real
 * result, and the two parts of complex input are transformed apart. Any length N from 1 up works,
 * but a cosine transform of type 1 needs 2. The plain sums y[k] are over j from 0 to N - 1:
 *
 *   type  ga_dct: 2 x[j] cos(pi * ...)   ga_dst: 2 x[j] sin(pi * ...)
 *   1     j k / (N - 1)                  (j + 1) (k + 1) / (N + 1)
 *   2     (j + 1/2) k / N                (j + 1/2) (k + 1) / N
 *   3     j (k + 1/2) / N                (j + 1) (k + 1/2) / N
 *   4     (j + 1/2) (k + 1/2) / N        (j + 1/2) (k + 1/2) / N
 *
 * These terms lack the factor 2: the first and the last in a cosine transform of type 1, the first
 * in one of type 3, and the last in a sine transform of type 3.
 *
 * Where `norm` divides, it is by twice the denominator above. GA_NORM_ORTHO also weighs the ends so
 * that the transform's matrix is orthogonal, as SciPy does by default.
 *
 * The first call with a length uploads small tables, under GA_LAZY too. */
#pragma once

#include <gpuarray/fft.h>

GA_API ga_array *ga_dct(ga_array *out, const ga_array *a, int type, const ga_fft_opts *opts);
GA_API ga_array *ga_dst(ga_array *out, const ga_array *a, int type, const ga_fft_opts *opts);

/* The inverses of the two above, given the same type and options. */
GA_API ga_array *ga_idct(ga_array *out, const ga_array *a, int type, const ga_fft_opts *opts);
GA_API ga_array *ga_idst(ga_array *out, const ga_array *a, int type, const ga_fft_opts *opts);
