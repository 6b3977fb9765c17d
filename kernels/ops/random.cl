/* Random floats, in the kernels that have u64 and so philox.cl.
 *
 * A number has the same bits on every device. OpenCL's log, sqrt, sin and even its division round
 * differently from one to the next, so these use only fma and plain products, which do not. */

#ifdef HAS_PHILOX
#define IS_COMPLEX OP_JOIN(IS_COMPLEX_, SELF)
#define IS_COMPLEX_c64 1
#define IS_COMPLEX_c128 1

#if IS_COMPLEX

INLINE SELF OF_SELF(normal)(ulong seed, ulong counter, long k)
{
    PART re, im;
    OF_PART(normal_pair)(seed, counter, k, 1, &re, &im);
    return (SELF)(re, im);
}

#elif SELF_BITS == 16

INLINE f16 uniform_f16(ulong seed, ulong counter, long k)
{
    return (random_word(seed, counter, k, 0) >> 21) * 0x1p-11f;
}

#else

/* The terms of a series, and the steps of Newton's method, that this precision needs. */
#define TERMS(narrow, wide) (SELF_BITS == 64 ? wide : narrow)
#define NEWTON_STEPS TERMS(3, 4)
#define EACH_TERM(k, count) _Pragma("unroll") for (int k = (count)-1; k >= 0; k--)
#if SELF_BITS == 64
#define TO_BITS as_long
#define FROM_BITS(bits) as_f64((long)(bits))
#define FRACTION 52
#define ROOT_SEED 0x5fe6eb50c7b537a9
#else
#define TO_BITS as_int
#define FROM_BITS(bits) as_float((int)(bits))
#define FRACTION 23
#define ROOT_SEED 0x5f375a86
#endif

/* For u in (0, 1]. With u = m 2^e and m near 1, it is e ln 2 + 2 atanh((m - 1) / (m + 1)). */
INLINE SELF OF_SELF(portable_log)(SELF u)
{
    const SELF inverses[] = {1,
                             (SELF)1 / 3,
                             (SELF)1 / 5,
                             (SELF)1 / 7,
                             (SELF)1 / 9,
                             (SELF)1 / 11,
                             (SELF)1 / 13,
                             (SELF)1 / 15,
                             (SELF)1 / 17,
                             (SELF)1 / 19,
                             (SELF)1 / 21};
    const int e = (TO_BITS(u) - TO_BITS((SELF)M_SQRT1_2_F)) >> FRACTION;
    const SELF m = FROM_BITS(TO_BITS(u) + ((long)-e << FRACTION));
    SELF inverse = fma(m, (SELF)-0.25f, (SELF)0.75f), series = 0;
    EACH_TERM(k, NEWTON_STEPS)
        inverse = fma(fma(-1 - m, inverse, (SELF)1), inverse, inverse);
    const SELF ratio = (m - 1) * inverse, square = ratio * ratio;
    EACH_TERM(k, TERMS(5, 11))
        series = fma(series, square, inverses[k]);
    return fma((SELF)e, PART_LN2, 2 * ratio * series);
}

/* Newton's method for the inverse root, from a guess that halves the exponent. */
INLINE SELF OF_SELF(portable_sqrt)(SELF x)
{
    SELF inverse = FROM_BITS(ROOT_SEED - (TO_BITS(x) >> 1));
    EACH_TERM(k, NEWTON_STEPS)
        inverse = fma(fma(x * inverse, -inverse, (SELF)1), 0.5f * inverse, inverse);
    return x * inverse;
}

/* Taylor's series, for an angle up to pi / 4 either way. */
INLINE void OF_SELF(portable_sincos)(SELF angle, SELF *sine, SELF *cosine)
{
#define OVER(factorial) (SELF)1 / factorial
    const SELF even[] = {1,
                         OVER(2),
                         OVER(24),
                         OVER(720),
                         OVER(40320),
                         OVER(3628800),
                         OVER(479001600),
                         OVER(87178291200),
                         OVER(20922789888000)};
    const SELF odd[] = {1,
                        OVER(6),
                        OVER(120),
                        OVER(5040),
                        OVER(362880),
                        OVER(39916800),
                        OVER(6227020800),
                        OVER(1307674368000),
                        OVER(355687428096000)};
#undef OVER
    const SELF square = angle * -angle;
    *sine = *cosine = 0;
    EACH_TERM(k, TERMS(5, 9)) {
        *sine = fma(*sine, square, odd[k]);
        *cosine = fma(*cosine, square, even[k]);
    }
    *sine *= angle;
}

/* Box and Muller's transform: a point with a uniform angle, whose mean square is `power`. The
 * angle's top two bits are its quadrant. The last products are fma's too, so that no compiler can
 * fuse them with what follows. */
INLINE void OF_SELF(normal_pair)(ulong seed, ulong counter, ulong k, SELF power, SELF *x, SELF *y)
{
#if SELF_BITS == 64
    const SELF u = fma((SELF)(random_long(seed, counter, 2 * k, 0) >> 11), 0x1p-53, 0x1p-54);
    const ulong turn = random_long(seed, counter, 2 * k + 1, 0);
    const SELF angle = ((long)(turn << 2) >> 10 | 1) * (0x1p-54 * PART_HALF_PI);
#else
    const ulong bits = random_long(seed, counter, k, 0);
    const SELF u = fma((SELF)(uint)bits, 0x1p-32f, 0x1p-33f);
    const uint turn = bits >> 32;
    const SELF angle = ((int)(turn << 2) >> 7 | 1) * (0x1p-25f * PART_HALF_PI);
#endif
    const int quadrant = turn >> (SELF_BITS - 2);
    const SELF radius = OF_SELF(portable_sqrt)(fabs(power * OF_SELF(portable_log)(u)));
    SELF sine, cosine;
    OF_SELF(portable_sincos)(angle, &sine, &cosine);
    const SELF length = quadrant & 2 ? -radius : radius;
    *x = fma(length, quadrant & 1 ? -sine : cosine, (SELF)0);
    *y = fma(length, quadrant & 1 ? cosine : sine, (SELF)0);
}

INLINE SELF OF_SELF(normal)(ulong seed, ulong counter, long k)
{
    SELF x, y;
    OF_SELF(normal_pair)(seed, counter, (ulong)k >> 1, 2, &x, &y);
    return k & 1 ? y : x;
}

INLINE SELF OF_SELF(uniform)(ulong seed, ulong counter, long k)
{
#if SELF_BITS == 64
    return (long)(random_long(seed, counter, k, 0) >> 11) * 0x1p-53;
#else
    return (int)(random_word(seed, counter, k, 0) >> 8) * 0x1p-24f;
#endif
}

#undef TERMS
#undef NEWTON_STEPS
#undef EACH_TERM
#undef TO_BITS
#undef FROM_BITS
#undef FRACTION
#undef ROOT_SEED
#endif

#undef IS_COMPLEX
#endif
