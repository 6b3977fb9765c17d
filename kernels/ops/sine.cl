/* Sines and cosines of real floats. A driver's own inline the long reduction that huge angles need,
 * at each use, which takes most of a kernel's build. So only such angles get them. */

#define SELF_PAIR OP_JOIN(SELF, _pair)
typedef OP_JOIN(SELF_BUILTIN, 2) SELF_PAIR;

#if SELF_BITS == 64 || defined GA_MESA /* which emulates fma */
INLINE SELF_PAIR OF_SELF(cosine_and_sine)(SELF angle)
{
    SELF cosine;
    const SELF sine = sincos(angle, &cosine);
    return (SELF_PAIR)(cosine, sine);
}

INLINE SELF OF_SELF(cos)(SELF a) { return OF_SELF(fit)(cos(a)); }
INLINE SELF OF_SELF(sin)(SELF a) { return OF_SELF(fit)(sin(a)); }
#else
CALLED float2 OF_SELF(of_huge_angle)(float angle) { return (float2)(cos(angle), sin(angle)); }

/* Cody and Waite's reduction, by `count` times a constant number of quarter turns. */
INLINE float OF_SELF(less_quarters)(float angle, float count, const float quarters)
{
    angle = fma(count, -0x1.921fb4p0f * quarters, angle);
    angle = fma(count, -0x1.4442dp-24f * quarters, angle);
    return fma(count, -0x1.84698ap-48f * quarters, angle);
}

/* Two minimax polynomials. Every angle up to the limit was tried, and errs by at most 1.54 ulps.
 * Adding 0 to the cube keeps the sign of -0. */
INLINE float2 OF_SELF(cosine_and_sine)(float angle)
{
    const float shifted = fma(angle, 0.636619772f, 0x1.8p23f);
    const float rest = OF_SELF(less_quarters)(angle, shifted - 0x1.8p23f, 1), square = rest * rest;
    float sine = fma(fma(-1.95102909e-4f, square, 8.33212443e-3f), square, -0.16666654f);
    sine = fma(sine, fma(square, rest, 0.0f), rest);
    float cosine = fma(fma(2.44274527e-5f, square, -1.3887267e-3f), square, 0.0416666447f);
    cosine = fma(fma(cosine, square, -0.5f), square, 1.0f);

    const uint turns = as_uint(shifted);
    const float x = turns & 1 ? -sine : cosine, y = turns & 1 ? cosine : sine;
    const float2 near = (float2)(turns & 2 ? -x : x, turns & 2 ? -y : y);
    return fabs(angle) > 0x1p16f ? OF_SELF(of_huge_angle)(angle) : near;
}

INLINE SELF OF_SELF(cos)(SELF a) { return OF_SELF(fit)(OF_SELF(cosine_and_sine)(a).x); }

/* A sine alone takes half turns and one polynomial. It errs by at most 1.83 ulps, and the
 * coefficients are rounded so that it reaches 1 and never passes it. */
INLINE SELF OF_SELF(sin)(SELF angle)
{
    const float shifted = fma(angle, 0.318309886f, 0x1.8p23f);
    const float rest = OF_SELF(less_quarters)(angle, shifted - 0x1.8p23f, 2), square = rest * rest;
    float sine = fma(fma(2.60291858e-6f, square, -1.98091177e-4f), square, 8.33307113e-3f);
    sine = fma(fma(sine, square, -0.166666597f), fma(square, rest, 0.0f), rest);
    sine = as_float(as_uint(sine) + (as_uint(shifted) << 31));
    return OF_SELF(fit)(fabs(angle) > 0x1p16f ? OF_SELF(of_huge_angle)(angle).y : sine);
}
#endif
