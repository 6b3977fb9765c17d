/* Matrix and vector products. `out` is GA_NEW, GA_LAZY or an array of exactly the result's shape,
 * and may overlap the inputs. Elementwise work before and after a product runs in its kernel.
 *
 * The result has the inputs' promoted dtype. Integers wrap, bools give whether any product is true,
 * and f16 is computed in f32. Sums of floats are compensated: in f32, an element's error is within
 * 1e-6 of the sum of its terms' magnitudes. It has the same bits on every run on one device. */
#pragma once

#include <gpuarray/error.h>

/* NumPy's a @ b: (..., m, k) by (..., k, n), where the leading axes broadcast. A vector is a row on
 * the left and a column on the right, and that axis is left out of the result. */
GA_API ga_array *ga_matmul(ga_array *out, const ga_array *a, const ga_array *b);

/* The sum of conj(a) * b along an axis, which is counted in each array apart. The other axes
 * broadcast. */
GA_API ga_array *ga_vecdot(ga_array *out, const ga_array *a, const ga_array *b, int axis);
