/* Sines and cosines of real floats. Huge angles need a long reduction. A driver's own functions
 * inline it at each use, which takes most of a kernel's build, so only such angles call them. */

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
/* Cody and Waite's reduction, by `count` times a constant number of quarter turns. */
INLINE float OF_SELF(less_quarters)(float angle, float count, const float quarters)
{
    angle = fma(count, -0x1.921fb4p0f * quarters, angle);
    angle = fma(count, -0x1.4442dp-24f * quarters, angle);
    return fma(count, -0x1.84698ap-48f * quarters, angle);
}

/* Two minimax polynomials. Every angle up to 2^16 was tried, and errs by at most 1.54 ulps. Adding
 * 0 to the cube keeps the sign of -0. */
INLINE float OF_SELF(near_sine)(float rest)
{
    const float square = rest * rest;
    const float series = fma(fma(-1.95102909e-4f, square, 8.33212443e-3f), square, -0.16666654f);
    return fma(series, fma(square, rest, 0.0f), rest);
}

INLINE float OF_SELF(near_cosine)(float rest)
{
    const float square = rest * rest;
    const float series = fma(fma(2.44274527e-5f, square, -1.3887267e-3f), square, 0.0416666447f);
    return fma(fma(series, square, -0.5f), square, 1.0f);
}

#ifdef POCL_DEVICE_ADDRESS_BITS /* which vectorises no loop that has a call */

/* Payne and Hanek's reduction: the fraction of a turn, in 64 bits. The four words are the binary
 * places of 2^-7 / (2 pi), of which the angle's exponent picks 96. */
INLINE ulong OF_SELF(part_of_turn)(float angle)
{
    const ulong words[] = {0x00517cc1b727220aUL, 0x94fe13abe8fa9a6eUL, 0xe06db14acc9e21c8UL,
                           0x20ff28b1d5ef5de2UL};
    const uint skipped = (as_uint(angle) >> 23 & 0xff) - 143, shift = skipped % 64;
    const ulong first = skipped < 64 ? words[0] : words[1],
                second = skipped < 64 ? words[1] : words[2],
                third = skipped < 64 ? words[2] : words[3];
    const ulong high = first << shift | second >> 1 >> (63 - shift),
                low = second << shift | third >> 1 >> (63 - shift);
    const ulong significand = (as_uint(angle) & 0x7fffff) | 0x800000;
    const ulong part = significand * high + (significand * (low >> 32) >> 32);
    return angle < 0 ? -part : part;
}

INLINE float OF_SELF(turned_sine)(float angle, const uint more_quarters)
{
    const float shifted = fma(angle, 0.636619772f, 0x1.8p23f);
    const ulong part = OF_SELF(part_of_turn)(angle);
    const float far = (long)(part << 2);
    const bool is_huge = fabs(angle) > 0x1p16f && fabs(angle) < INFINITY;
    const float rest = is_huge ? fma(far, 0x1.921fb6p-64f, far * -0x1.777a5cp-89f)
                               : OF_SELF(less_quarters)(angle, shifted - 0x1.8p23f, 1);
    const uint turns = (is_huge ? (uint)((part >> 61) + 1) / 2 : as_uint(shifted)) + more_quarters;
    const float value = turns & 1 ? OF_SELF(near_cosine)(rest) : OF_SELF(near_sine)(rest);
    return turns & 2 ? -value : value;
}

INLINE float2 OF_SELF(cosine_and_sine)(float angle)
{
    return (float2)(OF_SELF(turned_sine)(angle, 1), OF_SELF(turned_sine)(angle, 0));
}

INLINE SELF OF_SELF(cos)(SELF a) { return OF_SELF(fit)(OF_SELF(turned_sine)(a, 1)); }
INLINE SELF OF_SELF(sin)(SELF a) { return OF_SELF(fit)(OF_SELF(turned_sine)(a, 0)); }
#else
CALLED float2 OF_SELF(of_huge_angle)(float angle) { return (float2)(cos(angle), sin(angle)); }

INLINE float2 OF_SELF(cosine_and_sine)(float angle)
{
    const float shifted = fma(angle, 0.636619772f, 0x1.8p23f);
    const float rest = OF_SELF(less_quarters)(angle, shifted - 0x1.8p23f, 1);
    const float sine = OF_SELF(near_sine)(rest), cosine = OF_SELF(near_cosine)(rest);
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
#endif
