/* Complex functions, with the branch cuts and special values of C's Annex G, in the precision of
 * their parts. The inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
 */

/* Past this, 1 is lost beside a number, yet its square is far from overflow. */
#define PART_LARGE 0x1p56f

INLINE PART OF_SELF(larger_part)(SELF z) { return fmax(fabs(z.x), fabs(z.y)); }
INLINE PART OF_PART(zero_signed_as)(PART x) { return copysign((PART)0, x); }

/* A power of four that takes z away from both overflow and the subnormals. */
INLINE PART OF_SELF(safe_scale)(SELF z) { return OF_SELF(larger_part)(z) > 1 ? 0.25f : 0x1p60f; }

INLINE SELF OF_PART(cis)(PART angle) { return OF_PART(cosine_and_sine)(angle); }

INLINE SELF OF_SELF(sign)(SELF z)
{
    if (OF_PART(isinf)(z.x) != OF_PART(isinf)(z.y))
        return OF_PART(isinf)(z.x) ? (SELF)(OF_PART(sign)(z.x), 0) : (SELF)(0, OF_PART(sign)(z.y));
    const SELF scaled = z * OF_SELF(safe_scale)(z);
    return OF_SELF(truth)(z) ? scaled / OF_SELF(abs)(scaled) : (SELF)(0, 0);
}

INLINE SELF OF_SELF(sqrt)(SELF z)
{
    if (OF_PART(isinf)(z.y) | !OF_SELF(truth)(z))
        return (SELF)(fabs(z.y), z.y);
    const PART scale = OF_SELF(safe_scale)(z);
    const SELF scaled = z * scale;
    const PART major =
        sqrt((fabs(scaled.x) + OF_SELF(abs)(scaled)) * 0.5f) * (scale < 1 ? 2 : 0x1p-30f);
    const PART minor = fabs(z.y) / (2 * major);
    return z.x >= 0 ? (SELF)(major, copysign(minor, z.y)) : (SELF)(minor, copysign(major, z.y));
}

/* ---- Exponentials ---- */

/* factor * e^x, which may be finite where e^x is not. A zero factor stays, whatever x is. */
INLINE PART OF_PART(times_exp)(PART factor, PART x)
{
    const bool in_steps = x > (SELF_BITS == 64 ? 88 : 709);
    const PART step = exp(in_steps ? x * 0.25f : x);
    return factor == 0 ? factor : in_steps ? factor * step * step * step * step : factor * step;
}

INLINE SELF OF_SELF(exp)(SELF z)
{
    if (OF_PART(isinf)(z.x) & !OF_PART(isfinite)(z.y))
        return z.x < 0 ? (SELF)(0, 0) : (SELF)(z.x, NAN);
    const SELF turn = OF_PART(cis)(z.y);
    return (SELF)(OF_PART(times_exp)(turn.x, z.x), OF_PART(times_exp)(turn.y, z.x));
}

INLINE SELF OF_SELF(expm1)(SELF z)
{
    const SELF power = OF_SELF(exp)(z);
    const PART sine = OF_PART(sin)(z.y * 0.5f), versine = 2 * sine * sine;
    return (SELF)(fabs(z.x) < 1 ? expm1(z.x) * (1 - versine) - versine : power.x - 1, power.y);
}

/* (cosh(x) * factors.x, sinh(x) * factors.y), where a zero on either side of a product stays. */
INLINE SELF OF_SELF(hyperbolic)(PART x, SELF factors)
{
    const PART sign = copysign((PART)1, x);
    if (x == 0)
        return (SELF)(factors.x, OF_PART(zero_signed_as)(factors.y) * sign);
    if (fabs(x) < 20)
        return (SELF)(cosh(x), sinh(x)) * factors;
    if (OF_PART(isinf)(x) & OF_SELF(isnan)(factors))
        return (SELF)(INFINITY, INFINITY);
    return (SELF)(OF_PART(times_exp)(factors.x, fabs(x) - 1),
                  OF_PART(times_exp)(factors.y, fabs(x) - 1) * sign) *
           PART_LITERAL(1.35914091422952261768); /* e / 2 */
}

INLINE SELF OF_SELF(cosh)(SELF z)
{
    const SELF w = OF_SELF(hyperbolic)(z.x, OF_PART(cis)(z.y));
    return (SELF)(w.x, OF_PART(isfinite)(z.y) || z.x == 0 ? w.y : NAN);
}

INLINE SELF OF_SELF(sinh)(SELF z)
{
    const SELF w = OF_SELF(hyperbolic)(z.x, OF_PART(cis)(z.y).yx);
    return (SELF)(w.y, OF_PART(isfinite)(z.y) ? w.x : NAN);
}

INLINE SELF OF_SELF(tanh)(SELF z)
{
    if (!OF_PART(isfinite)(z.y) & !OF_PART(isinf)(z.x))
        return (SELF)(z.x == 0 ? z.x : NAN, NAN);
    const SELF turn = OF_PART(cis)(z.y);
    if (fabs(z.x) > 20) {
        const PART tail = 4 * turn.x * turn.y * exp(-2 * fabs(z.x));
        return (SELF)(OF_PART(sign)(z.x), tail == tail ? tail : 0);
    }
    const PART stretch = sinh(z.x), divisor = stretch * stretch + turn.x * turn.x;
    return (SELF)(stretch * cosh(z.x) / divisor, z.y == 0 ? z.y : turn.x * turn.y / divisor);
}

INLINE SELF OF_SELF(sin)(SELF z) { return OF_SELF(sinh)(z.yx).yx; }
INLINE SELF OF_SELF(cos)(SELF z) { return OF_SELF(cosh)((SELF)(-z.y, z.x)); }
INLINE SELF OF_SELF(tan)(SELF z) { return OF_SELF(tanh)(z.yx).yx; }

/* ---- Logarithms ---- */

INLINE PART OF_SELF(log_abs)(SELF z)
{
    const PART major = OF_SELF(larger_part)(z);
    if (major > 0.5f && major < 2) {
        const PART minor = major == fabs(z.x) ? z.y : z.x;
        return log1p(fma(minor, minor, (major - 1) * (major + 1))) * 0.5f;
    }
    const int shift = major > PART_LARGE ? -2 : major < 1 / PART_LARGE ? 60 : 0;
    return log(OF_SELF(abs)(shift ? z * OF_SELF(safe_scale)(z) : z)) - shift * PART_LN2;
}

INLINE SELF OF_SELF(log)(SELF z) { return (SELF)(OF_SELF(log_abs)(z), OF_SELF(angle)(z)); }
INLINE SELF OF_SELF(log2)(SELF z) { return OF_SELF(log)(z) * PART_LITERAL(1.44269504088896340736); }
INLINE SELF OF_SELF(log10)(SELF z)
{
    return OF_SELF(log)(z) * PART_LITERAL(0.43429448190325182765);
}

INLINE SELF OF_SELF(log1p)(SELF z)
{
    const SELF w = OF_SELF(log)((SELF)(1 + z.x, z.y));
    const bool small = OF_SELF(larger_part)(z) < 0.5f;
    return (SELF)(small ? log1p(z.x * (2 + z.x) + z.y * z.y) * 0.5f : w.x, w.y);
}

/* Small whole exponents multiply, so that (1 + i)^2 is exactly 2i. */
INLINE SELF OF_SELF(pow)(SELF base, SELF exponent)
{
    if (!OF_SELF(truth)(exponent))
        return (SELF)(1, 0);
    if (!OF_SELF(truth)(base))
        return exponent.x > 0 ? (SELF)(0, 0) : (SELF)(NAN, NAN);
    if (exponent.y != 0 || !(fabs(exponent.x) < 100) || exponent.x != floor(exponent.x))
        return OF_SELF(exp)(OF_SELF(multiply)(exponent, OF_SELF(log)(base)));

    const SELF factor = exponent.x < 0 ? OF_SELF(reciprocal)(base) : base;
    const int count = (int)fabs(exponent.x);
    SELF power = factor;
    for (int bit = 30 - clz(count); bit >= 0; bit--) {
        power = OF_SELF(multiply)(power, power);
        power = count >> bit & 1 ? OF_SELF(multiply)(power, factor) : power;
    }
    return power;
}

/* ---- Inverse functions ---- */

INLINE SELF OF_SELF(asinh)(SELF z)
{
    if (OF_SELF(larger_part)(z) > PART_LARGE)
        return (SELF)(copysign(OF_SELF(log_abs)(z) + PART_LN2, z.x), atan2(z.y, fabs(z.x)));
    const SELF p = OF_SELF(sqrt)((SELF)(1 + z.y, -z.x)), q = OF_SELF(sqrt)((SELF)(1 - z.y, z.x));
    return (SELF)(copysign(asinh(p.x * q.y - q.x * p.y), z.x),
                  z.y == 0 ? z.y : atan2(z.y, p.x * q.x - p.y * q.y));
}

INLINE SELF OF_SELF(acos)(SELF z)
{
    if (OF_SELF(larger_part)(z) > PART_LARGE)
        return (SELF)(atan2(fabs(z.y), z.x), -copysign(OF_SELF(log_abs)(z) + PART_LN2, z.y));
    const SELF p = OF_SELF(sqrt)((SELF)(1 - z.x, -z.y)), q = OF_SELF(sqrt)((SELF)(1 + z.x, z.y));
    return (SELF)(z.x == 0 ? PART_HALF_PI : 2 * atan2(p.x, q.x),
                  copysign(asinh(q.x * p.y - q.y * p.x), -z.y));
}

INLINE SELF OF_SELF(acosh)(SELF z)
{
    const SELF w = OF_SELF(acos)(z);
    return (SELF)(fabs(w.y), z.y == z.y ? copysign(w.x, z.y) : w.x);
}

INLINE SELF OF_SELF(atanh)(SELF z)
{
    const PART x = fabs(z.x), y = z.y;
    SELF w;
    if (OF_SELF(larger_part)(z) > PART_LARGE) {
        const PART radius = OF_SELF(abs)(z * 0.5f);
        w.x = OF_PART(isinf)(radius) ? 0 : x * 0.25f / radius / radius;
        w.y = y == y && radius == radius ? PART_HALF_PI : NAN;
    } else if (x == 1 && fabs(y) < 1 / PART_LARGE) {
        w.x = (PART_LN2 - log(fabs(y))) * 0.5f;
        w.y = y == 0 ? 0 : PART_HALF_PI * 0.5f;
    } else {
        w.x = x == 0 ? 0 : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) * 0.25f;
        w.y = atan2(2 * y, (1 - x) * (1 + x) - y * y) * 0.5f;
    }
    return (SELF)(copysign(w.x, z.x), copysign(w.y, y));
}

INLINE SELF OF_SELF(asin)(SELF z) { return OF_SELF(asinh)(z.yx).yx; }
INLINE SELF OF_SELF(atan)(SELF z) { return OF_SELF(atanh)(z.yx).yx; }

#undef PART_LARGE
