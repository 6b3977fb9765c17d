/* Splitting floats into a significand and an exponent, so that their products neither overflow nor
 * underflow. Scaling by a power of two is exact, so significands round as plain products do. A
 * zero, an infinity or a NaN stays in the significand. A complex number has its larger part's
 * exponent.
 *
 *   DOUBLE          the precision
 *   LONG_EXPONENTS  there are so many terms that their exponents could add up to more than an int
 */

#define FRACTION_BITS (DOUBLE ? 52 : 23)
#define BIAS (DOUBLE ? 1023 : 127)

#undef real_of_bits
#undef bits_of_real
#if DOUBLE
typedef double part_t;
typedef ulong part_bits;
#define real_of_bits as_double
#define bits_of_real as_ulong
#else
typedef float part_t;
typedef uint part_bits;
#define real_of_bits as_float
#define bits_of_real as_uint
#endif

#if LONG_EXPONENTS
typedef long exponent_t;
#else
typedef int exponent_t;
#endif

INLINE part_t size_of(value_t x)
{
#if COMPLEX
    return GREATER(fabs(x.x), fabs(x.y));
#else
    return fabs(x);
#endif
}

/* Rounded down in steps of 4, which keeps 2 to its negative a normal number whatever x is. */
INLINE int rough_exponent(part_t x)
{
    return (int)(bits_of_real(x) >> FRACTION_BITS & (2 * BIAS + 1) & ~3) - BIAS;
}

/* The exponent is from 1 - BIAS to BIAS. */
INLINE part_t power_of_two(int exponent)
{
    return real_of_bits((part_bits)(exponent + BIAS) << FRACTION_BITS);
}

INLINE value_t times_power_of_two(value_t x, int exponent)
{
    const part_t power = power_of_two(exponent);
#if COMPLEX
    return (value_t)(x.x * power, x.y * power);
#else
    return x * power;
#endif
}

/* Brings x into [1, 16), or a denormal into the normal range. Returns the exponent taken out. */
INLINE int normalise(value_t *x)
{
#if COMPLEX
    const int exponent = GREATER(rough_exponent((*x).x), rough_exponent((*x).y));
#else
    const int exponent = rough_exponent(*x);
#endif
    *x = times_power_of_two(*x, -exponent);
    return exponent;
}

/* As ldexp, for a significand within 2^100 of 1, but with no call and no branch. */
INLINE value_t unscaled(value_t significand, exponent_t exponent)
{
    const int clamped = GREATER(LESSER(exponent, 2 * BIAS), 2 - 2 * BIAS), first = clamped >> 1;
    return times_power_of_two(times_power_of_two(significand, first), clamped - first);
}
