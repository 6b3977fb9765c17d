/* Real rows of odd length are transformed as twins: two rows are the real and the imaginary part of
 * one complex row, whose spectrum is separated by its symmetry.
 *
 * Rounding errors cross from one part to the other. So each row is first scaled by a power of two
 * to about the same norm, and a row that is not finite is replaced by zeros. Its results are NaN.
 */

#if DOUBLE_POINTS
typedef long real_bits;
#define bits_of as_long
#define real_of as_double
#define LEAST_NORMAL DBL_MIN
#define TINY_SUM 0x1p-900
#define FAR 0x1p600
#define rough_sqrt sqrt
enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
#else
typedef int real_bits;
#define bits_of as_int
#define real_of as_float
#define LEAST_NORMAL FLT_MIN
#define TINY_SUM 0x1p-100f
#define FAR 0x1p90f
#define rough_sqrt native_sqrt
enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127 };
#endif

/* What brings values into range for their squares, given the plain sum of those. */
INLINE lanes_t unit_for(lanes_t sum)
{
    return sum < TINY_SUM ? (lanes_t)FAR : sum == INFINITY ? (lanes_t)(1 / FAR) : (lanes_t)1;
}

/* A norm times `factor`, from the sum of squares of values that were times `unit`. It is 0 only if
 * they all are. */
INLINE lanes_t norm_from(lanes_t sum, lanes_t unit, real factor)
{
    const lanes_t norm = rough_sqrt(sum) * factor *
                         (unit > 1   ? (lanes_t)(1 / FAR)
                          : unit < 1 ? (lanes_t)FAR
                                     : unit);
    return sum > 0 && norm < LEAST_NORMAL ? (lanes_t)LEAST_NORMAL : norm;
}

#if !VECTORS
INLINE bool is_in_range(real sum)
{
    return sum >= TINY_SUM && sum < INFINITY;
}

/* The norm of a whole, from those of its parts. */
INLINE real joined_norm(const real *norms, const int count)
{
    real sum = 0;
    EACH(k, count)
        sum += norms[k] * norms[k];
    if (is_in_range(sum))
        return rough_sqrt(sum);

    const real unit = unit_for(sum);
    sum = 0;
    EACH(k, count)
        sum += (norms[k] * unit) * (norms[k] * unit);
    return norm_from(sum, unit, 1);
}
#endif

/* The factors for a row before the transform (x) and after it (y). Its scaled norm is within a
 * factor of the root of two of the first twin's, and that is from 1 to 2. */
INLINE complex_t twin_scales(real norm, real first_norm)
{
    const real_bits one = (real_bits)1 << FRACTION_BITS;
    const real_bits rounded = bits_of(fabs(norm)) - (bits_of(first_norm) & (one - 1)) - one / 2;
    const real_bits exponent =
        LESSER(GREATER((rounded >> FRACTION_BITS) + 1, 1), 2 * EXPONENT_BIAS - 1);
    const real after = norm == 0 ? 0 : norm < INFINITY ? real_of(exponent * one) : NAN;
    return (complex_t)(real_of((2 * EXPONENT_BIAS - exponent) * one), after);
}
