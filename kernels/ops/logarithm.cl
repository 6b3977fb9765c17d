/* Logarithms of real floats. PoCL calls a function for each of its own, and so vectorises no loop
 * that has one. These have no call and no branch, and err by less than an ulp. */

#if SELF_BITS == 64 || !defined POCL_DEVICE_ADDRESS_BITS
INLINE SELF OF_SELF(log)(SELF a) { return OF_SELF(fit)(log(a)); }
INLINE SELF OF_SELF(log2)(SELF a) { return OF_SELF(fit)(log2(a)); }
INLINE SELF OF_SELF(log10)(SELF a) { return OF_SELF(fit)(log10(a)); }
#else
/* The base is given by its logarithms of e and of 2. Each is in two parts, of which the first has
 * so few bits that its products are exact. */
INLINE SELF OF_SELF(log_in_base)(float a, float of_e, float of_e_rest, float of_2, float of_2_rest)
{
    enum { ROOT_OF_HALF = 0x3f3504f3 };
    const bool is_tiny = a < FLT_MIN;
    const int shifted = as_int(fabs(a) * (is_tiny ? 0x1p23f : 1)) - ROOT_OF_HALF;
    const float exponent = (shifted >> 23) - (is_tiny ? 23 : 0);
    const float f = as_float((shifted & 0x7fffff) + ROOT_OF_HALF) - 1;

    /* log(1 + f) is 2 atanh(s), and 2 s is f - s f. */
    const float s = f / (2 + f), z = s * s, half_square = 0.5f * f * f;
    const float series = z * (2 / 3.0f + z * (2 / 5.0f + z * (2 / 7.0f + z * (2 / 9.0f))));
    const float high = as_float(as_uint(f - half_square) & 0xfffff000);
    const float low = f - high - half_square + s * (half_square + series);
    const float rest = exponent * of_2_rest + (high + low) * of_e_rest + low * of_e;
    const float result = rest + high * of_e + exponent * of_2;
    return OF_SELF(fit)(a > 0 && a < INFINITY ? result : a == 0 ? -INFINITY : a < 0 ? NAN : a);
}

INLINE SELF OF_SELF(log)(SELF a)
{
    return OF_SELF(log_in_base)(a, 1, 0, 0x1.62e4p-1f, 0x1.7f7d1cp-20f);
}

INLINE SELF OF_SELF(log2)(SELF a)
{
    return OF_SELF(log_in_base)(a, 0x1.716p0f, -0x1.7135a8p-13f, 1, 0);
}

INLINE SELF OF_SELF(log10)(SELF a)
{
    return OF_SELF(log_in_base)(a, 0x1.bccp-2f, -0x1.09d5b2p-15f, 0x1.3441p-2f, 0x1.a84fbcp-21f);
}
#endif
