/* exp(-2 pi i k / n) for 0 <= k < n <= 2^40, within one ulp of 1. Symmetries, applied exactly to
 * the integers, leave an angle of at most an eighth of a turn for two Taylor polynomials. */

/* An integer as its nearest float and the exact rest. */
INLINE SELF OF_SELF(split)(long whole)
{
    const PART high = (PART)(int)(whole >> 20) * 0x1p20f, low = (PART)((int)whole & 0xfffff);
    const PART nearest = high + low;
    return (SELF)(nearest, low - (nearest - high));
}

/* One Newton step mends both the conversions and a device's loose division. */
INLINE PART OF_SELF(ratio)(long numerator, long denominator)
{
    const SELF a = OF_SELF(split)(numerator), b = OF_SELF(split)(denominator);
    const PART inverse = 1 / b.x, guess = a.x * inverse;
    return fma(fma(-guess, b.x, a.x) + fma(-guess, b.y, a.y), inverse, guess);
}

/* (cos, sin) of t quarter turns, for t from -1/2 to 1/2. */
INLINE SELF OF_SELF(first_octant)(PART t)
{
    const PART square = t * t;
#if SELF_BITS == 64
    const PART half_pi_rest = -4.37113900e-8f;
    PART cosine = PART_LITERAL(-2.5202042373060605481e-5),
         sine = PART_LITERAL(1.6044118478735982187e-4);
#else
    const PART half_pi_rest = 6.1232339957367659e-17;
    PART cosine = PART_LITERAL(6.5659631149794723622e-11),
         sine = PART_LITERAL(6.0669357311061956671e-12);
    cosine = fma(cosine, square, PART_LITERAL(-6.3866030837918522411e-9));
    cosine = fma(cosine, square, PART_LITERAL(4.7108747788181715037e-7));
    cosine = fma(cosine, square, PART_LITERAL(-2.5202042373060605481e-5));
    sine = fma(sine, square, PART_LITERAL(-6.6880351098114672325e-10));
    sine = fma(sine, square, PART_LITERAL(5.6921729219679268118e-8));
    sine = fma(sine, square, PART_LITERAL(-3.5988432352120853405e-6));
    sine = fma(sine, square, PART_LITERAL(1.6044118478735982187e-4));
#endif
    cosine = fma(cosine, square, PART_LITERAL(9.1926027483942658024e-4));
    cosine = fma(cosine, square, PART_LITERAL(-2.0863480763352960873e-2));
    cosine = fma(cosine, square, PART_LITERAL(2.5366950790104801364e-1));
    cosine = fma(cosine, square, PART_LITERAL(-1.2337005501361698274e+0));
    sine = fma(sine, square, PART_LITERAL(-4.6817541353186881007e-3));
    sine = fma(sine, square, PART_LITERAL(7.9692626246167045121e-2));
    sine = fma(sine, square, PART_LITERAL(-6.4596409750624625366e-1));
    sine = fma(sine, square, half_pi_rest);
    return (SELF)(fma(cosine, square, (PART)1), fma(t, PART_HALF_PI, t * sine));
}

CALLED SELF OF_SELF(unit_root)(long k, long n)
{
    long angle = 4 * k; /* a quarter turn is n */
    const bool past_half = angle > 2 * n;
    angle = past_half ? 4 * n - angle : angle;
    const bool past_quarter = angle > n;
    angle = past_quarter ? 2 * n - angle : angle;
    const bool past_eighth = 2 * angle > n;
    angle = past_eighth ? n - angle : angle;

    const SELF octant = OF_SELF(first_octant)(OF_SELF(ratio)(angle, n));
    const SELF w = past_eighth ? octant.yx : octant;
    return (SELF)(past_quarter ? -w.x : w.x, past_half ? w.y : -w.y);
}

/* The same in half the instructions, for a constant n up to 2^24, which a float holds exactly. */
INLINE SELF OF_SELF(small_unit_root)(int k, const int n)
{
    const PART inverse = 1 / (PART)n, inverse_rest = fma(-inverse, (PART)n, (PART)1) * inverse;
    const int quarters = (int)(k * (4 * inverse) + 0.5f);
    const PART rest = 4 * k - quarters * n;
    const SELF near = OF_SELF(first_octant)(fma(rest, inverse, rest * inverse_rest));
    const SELF w = quarters & 1 ? (SELF)(-near.y, near.x) : near;
    return quarters & 2 ? (SELF)(-w.x, w.y) : (SELF)(w.x, -w.y);
}
