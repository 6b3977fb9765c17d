/* Elementwise operations: those of the Python array API standard 2024.12, and abs2, angle, cis,
 * complex, erf, erfc and sinc.
 *
 * `out` is an array, GA_NEW or GA_LAZY (see types.h), and no call waits for the device. The
 * operands broadcast against one another, and to an array `out`. They are promoted as in NumPy 2
 * (see operand.h for numbers), and the result is cast to an array `out` if that is of the same kind
 * or a later one: bool, unsigned, signed, real, complex. At least one argument must be an array.
 *
 * A failure returns NULL and changes no array: GA_ERR_SHAPE if the shapes do not broadcast, and
 * GA_ERR_DTYPE if the operation or the cast is not defined. */
#pragma once

#include <gpuarray/operand.h>

/* ---- Arithmetic ---- */

/* Integers wrap. For bools, add is `or` and multiply is `and`; subtract, negative, positive and
 * sign refuse them. */
GA_API ga_array *ga_add(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_subtract(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_multiply(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_negative(ga_array *out, const ga_array *a);
GA_API ga_array *ga_positive(ga_array *out, const ga_array *a);
GA_API ga_array *ga_square(ga_array *out, const ga_array *a);

/* Integers divide as f64. */
GA_API ga_array *ga_divide(ga_array *out, ga_operand a, ga_operand b);

/* As Python's // and %: the remainder has the divisor's sign. An integer over 0 gives 0 in both.
 * Not for complex numbers. */
GA_API ga_array *ga_floor_divide(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_remainder(ga_array *out, ga_operand a, ga_operand b);

/* Integers stay integers: a fraction is cut to 0. An integer raised to a negative number, rather
 * than to an array that holds one, is GA_ERR_ARGUMENT. */
GA_API ga_array *ga_pow(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_reciprocal(ga_array *out, const ga_array *a);

/* ---- Signs and parts ---- */

/* abs, abs2 (the squared magnitude, with no square root), real and imag have real results. The sign
 * of a complex number is a / abs(a). */
GA_API ga_array *ga_abs(ga_array *out, const ga_array *a);
GA_API ga_array *ga_abs2(ga_array *out, const ga_array *a);
GA_API ga_array *ga_sign(ga_array *out, const ga_array *a);
GA_API ga_array *ga_real(ga_array *out, const ga_array *a);
GA_API ga_array *ga_imag(ga_array *out, const ga_array *a);
GA_API ga_array *ga_conj(ga_array *out, const ga_array *a);

/* atan2(imag(a), real(a)), from -pi to pi. It is real, in the precision of ga_sin; but a bool gives
 * f64, as in NumPy. */
GA_API ga_array *ga_angle(ga_array *out, const ga_array *a);

/* re + i im, of operands that are not complex. It has the dtype that ga_fft would give for their
 * promoted one: two i16 make a c64. There is no arithmetic, so infinities and signed zeros stay. */
GA_API ga_array *ga_complex(ga_array *out, ga_operand re, ga_operand im);

/* Not for complex numbers. */
GA_API ga_array *ga_copysign(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_nextafter(ga_array *out, ga_operand a, ga_operand b);

/* ---- Rounding ---- */

/* The dtype stays. Only round, which takes halves to even, is for complex numbers too. */
GA_API ga_array *ga_ceil(ga_array *out, const ga_array *a);
GA_API ga_array *ga_floor(ga_array *out, const ga_array *a);
GA_API ga_array *ga_trunc(ga_array *out, const ga_array *a);
GA_API ga_array *ga_round(ga_array *out, const ga_array *a);

/* ---- Functions ---- */

/* Bools and integers become the least float that holds them: f16 for 8 bits, f32 for 16, else f64.
 * Complex numbers have the branch cuts and special values of C's Annex G. */
GA_API ga_array *ga_sqrt(ga_array *out, const ga_array *a);
GA_API ga_array *ga_exp(ga_array *out, const ga_array *a);
GA_API ga_array *ga_expm1(ga_array *out, const ga_array *a);
GA_API ga_array *ga_log(ga_array *out, const ga_array *a);
GA_API ga_array *ga_log1p(ga_array *out, const ga_array *a);
GA_API ga_array *ga_log2(ga_array *out, const ga_array *a);
GA_API ga_array *ga_log10(ga_array *out, const ga_array *a);
GA_API ga_array *ga_sin(ga_array *out, const ga_array *a);
GA_API ga_array *ga_cos(ga_array *out, const ga_array *a);
GA_API ga_array *ga_tan(ga_array *out, const ga_array *a);
GA_API ga_array *ga_asin(ga_array *out, const ga_array *a);
GA_API ga_array *ga_acos(ga_array *out, const ga_array *a);
GA_API ga_array *ga_atan(ga_array *out, const ga_array *a);
GA_API ga_array *ga_sinh(ga_array *out, const ga_array *a);
GA_API ga_array *ga_cosh(ga_array *out, const ga_array *a);
GA_API ga_array *ga_tanh(ga_array *out, const ga_array *a);
GA_API ga_array *ga_asinh(ga_array *out, const ga_array *a);
GA_API ga_array *ga_acosh(ga_array *out, const ga_array *a);
GA_API ga_array *ga_atanh(ga_array *out, const ga_array *a);

/* Likewise, but not for complex numbers. atan2 is the angle of the point (b, a), and logaddexp is
 * log(exp(a) + exp(b)). */
GA_API ga_array *ga_atan2(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_hypot(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_logaddexp(ga_array *out, ga_operand a, ga_operand b);

/* The error function, and 1 - erf(a) with no loss of digits. Not for complex numbers. */
GA_API ga_array *ga_erf(ga_array *out, const ga_array *a);
GA_API ga_array *ga_erfc(ga_array *out, const ga_array *a);

/* sin(pi a) / (pi a), and 1 at 0. Bools and integers give f64. Not for complex numbers. */
GA_API ga_array *ga_sinc(ga_array *out, const ga_array *a);

/* cos(a) + i sin(a) of a real angle, as c64, or as c128 where sin would give f64. */
GA_API ga_array *ga_cis(ga_array *out, const ga_array *a);

/* ---- Comparisons and tests ---- */

/* The result is bool. Integers of any two dtypes, and integer numbers that do not fit an array's
 * dtype, compare exactly. Complex numbers are ordered by real part, then by imaginary part. */
GA_API ga_array *ga_equal(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_not_equal(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_less(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_less_equal(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_greater(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_greater_equal(ga_array *out, ga_operand a, ga_operand b);

/* The result is bool. signbit is not for complex numbers. */
GA_API ga_array *ga_isfinite(ga_array *out, const ga_array *a);
GA_API ga_array *ga_isinf(ga_array *out, const ga_array *a);
GA_API ga_array *ga_isnan(ga_array *out, const ga_array *a);
GA_API ga_array *ga_signbit(ga_array *out, const ga_array *a);

/* The result is bool. Any value but zero is true. */
GA_API ga_array *ga_logical_and(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_logical_or(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_logical_xor(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_logical_not(ga_array *out, const ga_array *a);

/* ---- Choices ---- */

/* A NaN in any operand gives NaN. clip is minimum(maximum(a, low), high). */
GA_API ga_array *ga_minimum(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_maximum(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_clip(ga_array *out, ga_operand a, ga_operand low, ga_operand high);

/* a where the condition is not zero, else b. Both are computed. */
GA_API ga_array *ga_where(ga_array *out, ga_operand condition, ga_operand a, ga_operand b);

/* ---- Bits ---- */

/* For bools and integers. A shift by a negative count, or by the dtype's width or more, moves every
 * bit out. A right shift keeps the sign. */
GA_API ga_array *ga_bitwise_and(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_bitwise_or(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_bitwise_xor(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_bitwise_invert(ga_array *out, const ga_array *a);
GA_API ga_array *ga_bitwise_left_shift(ga_array *out, ga_operand a, ga_operand b);
GA_API ga_array *ga_bitwise_right_shift(ga_array *out, ga_operand a, ga_operand b);

/* ---- Arrays and plain numbers as operands ---- */

#define ga_add(out, a, b) ga_add(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_subtract(out, a, b) ga_subtract(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_multiply(out, a, b) ga_multiply(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_divide(out, a, b) ga_divide(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_floor_divide(out, a, b) ga_floor_divide(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_remainder(out, a, b) ga_remainder(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_pow(out, a, b) ga_pow(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_complex(out, re, im) ga_complex(out, GA_ONCE_(re), GA_ONCE_(im))
#define ga_copysign(out, a, b) ga_copysign(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_nextafter(out, a, b) ga_nextafter(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_atan2(out, a, b) ga_atan2(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_hypot(out, a, b) ga_hypot(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_logaddexp(out, a, b) ga_logaddexp(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_equal(out, a, b) ga_equal(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_not_equal(out, a, b) ga_not_equal(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_less(out, a, b) ga_less(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_less_equal(out, a, b) ga_less_equal(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_greater(out, a, b) ga_greater(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_greater_equal(out, a, b) ga_greater_equal(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_logical_and(out, a, b) ga_logical_and(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_logical_or(out, a, b) ga_logical_or(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_logical_xor(out, a, b) ga_logical_xor(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_minimum(out, a, b) ga_minimum(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_maximum(out, a, b) ga_maximum(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_clip(out, a, low, high) ga_clip(out, GA_ONCE_(a), GA_ONCE_(low), GA_ONCE_(high))
#define ga_where(out, condition, a, b) ga_where(out, GA_ONCE_(condition), GA_ONCE_(a), GA_ONCE_(b))
#define ga_bitwise_and(out, a, b) ga_bitwise_and(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_bitwise_or(out, a, b) ga_bitwise_or(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_bitwise_xor(out, a, b) ga_bitwise_xor(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_bitwise_left_shift(out, a, b) ga_bitwise_left_shift(out, GA_ONCE_(a), GA_ONCE_(b))
#define ga_bitwise_right_shift(out, a, b) ga_bitwise_right_shift(out, GA_ONCE_(a), GA_ONCE_(b))
