/* Host functions: powers, logarithms and trigonometry, from the C library's long double forms. */
#include "recipe/host.h"

#include <complex.h>
#include <math.h>

static const long double half_pi = 1.570796326794896619231321691639751442L;

static long double complex expm1_of_complex(long double complex z)
{
    const long double x = creall(z), y = cimagl(z), sine = sinl(y / 2);
    const long double complex power = cexpl(z);
    return ga_c99(fabsl(x) < 1 ? expm1l(x) * cosl(y) - 2 * sine * sine : creall(power) - 1,
                  cimagl(power));
}

static long double complex log1p_of_complex(long double complex z)
{
    const long double x = creall(z), y = cimagl(z);
    const long double complex w = clogl(ga_c99(1 + x, y));
    return cabsl(z) < 0.5L ? ga_c99(log1pl(x * (2 + x) + y * y) / 2, cimagl(w)) : w;
}

static long double complex log2_of_complex(long double complex z)
{
    return clogl(z) / logl(2);
}

static long double complex log10_of_complex(long double complex z)
{
    return clogl(z) / logl(10);
}

#define ANALYTIC(name, of_real, of_complex)                                            \
    ga_value ga_host_##name(const ga_host_operands *in)                                \
    {                                                                                  \
        return ga_value_is_complex(in->a) ? ga_value_c99(of_complex(ga_c99_of(in->a))) \
                                          : ga_value_real(of_real(in->a.re));          \
    }
ANALYTIC(sqrt, sqrtl, csqrtl)
ANALYTIC(exp, expl, cexpl)
ANALYTIC(expm1, expm1l, expm1_of_complex)
ANALYTIC(log, logl, clogl)
ANALYTIC(log1p, log1pl, log1p_of_complex)
ANALYTIC(log2, log2l, log2_of_complex)
ANALYTIC(log10, log10l, log10_of_complex)
ANALYTIC(sin, sinl, csinl)
ANALYTIC(cos, cosl, ccosl)
ANALYTIC(tan, tanl, ctanl)
ANALYTIC(asin, asinl, casinl)
ANALYTIC(acos, acosl, cacosl)
ANALYTIC(atan, atanl, catanl)
ANALYTIC(sinh, sinhl, csinhl)
ANALYTIC(cosh, coshl, ccoshl)
ANALYTIC(tanh, tanhl, ctanhl)
ANALYTIC(asinh, asinhl, casinhl)
ANALYTIC(acosh, acoshl, cacoshl)
ANALYTIC(atanh, atanhl, catanhl)

ga_value ga_host_erf(const ga_host_operands *in)
{
    return ga_value_real(erfl(in->a.re));
}

ga_value ga_host_erfc(const ga_host_operands *in)
{
    return ga_value_real(erfcl(in->a.re));
}

/* The sine is taken of the distance from the nearest integer, which is exact. */
ga_value ga_host_sinc(const ga_host_operands *in)
{
    const long double x = in->a.re, nearest = rintl(x);
    if (x == nearest && isfinite(x))
        return ga_value_real(x == 0);
    const long double sine = sinl(2 * half_pi * (x - nearest));
    return ga_value_real((fmodl(nearest, 2) != 0 ? -sine : sine) / (2 * half_pi * x));
}

static long double log_of_exp_sum(long double a, long double b)
{
    return a == b ? a + logl(2) : fmaxl(a, b) + log1pl(expl(-fabsl(a - b)));
}

#define OF_TWO_REALS(name, function)                        \
    ga_value ga_host_##name(const ga_host_operands *in)     \
    {                                                       \
        return ga_value_real(function(in->a.re, in->b.re)); \
    }
OF_TWO_REALS(atan2, atan2l)
OF_TWO_REALS(copysign, copysignl)
OF_TWO_REALS(hypot, hypotl)
OF_TWO_REALS(logaddexp, log_of_exp_sum)

ga_value ga_host_angle(const ga_host_operands *in)
{
    return ga_value_real(atan2l(in->a.im, in->a.re));
}

static long double next_half(long double a, long double b)
{
    if (a == b || isnan(a) || isnan(b))
        return isnan(a) ? a : b;
    if (isinf(a))
        return copysignl(65504, a);
    /* The spacing on b's side: it halves just below a power of two. */
    const int exponent = ilogbl(fmaxl(fabsl(nextafterl(a, b)), 0x1p-14L));
    const long double next = a + ldexpl(a < b ? 1 : -1, exponent - 10);
    return next == 0 ? copysignl(0, a) : fabsl(next) > 65504 ? next * INFINITY : next;
}

ga_value ga_host_nextafter(const ga_host_operands *in)
{
    const long double a = in->a.re, b = in->b.re;
    if (in->result == GA_F16)
        return ga_value_real(next_half(a, b));
    return ga_value_real(in->result == GA_F32 ? nexttowardf((float)a, b)
                                              : nexttoward((double)a, b));
}

/* base^count for count >= 1, by halving the count. */
static ga_value repeated_product(ga_value base, uint64_t count)
{
    if (count == 1)
        return base;
    const ga_value root = repeated_product(base, count / 2);
    const ga_value even = ga_host_square(&(ga_host_operands){.a = root});
    return count % 2 ? ga_host_multiply(&(ga_host_operands){.a = even, .b = base}) : even;
}

ga_value ga_host_pow(const ga_host_operands *in)
{
    const ga_value a = in->a, b = in->b;
    /* So large an exponent is even. glibc's powl gives infinity for (-infinity)^(-2^63). */
    if (a.kind == GA_KIND_REAL)
        return ga_value_real(powl(fabsl(b.re) >= 0x1p63L ? fabsl(a.re) : a.re, b.re));
    if (b.re == 0 && b.im == 0)
        return ga_value_signed(1);
    if (ga_value_is_complex(a) && a.re == 0 && a.im == 0)
        return b.re > 0 ? ga_value_complex(0, 0) : ga_value_complex(NAN, NAN);

    if (!ga_value_is_complex(a) || (b.im == 0 && fabsl(b.re) < 100 && b.re == rintl(b.re)))
        return repeated_product(b.re < 0 ? ga_host_reciprocal(in) : a, (uint64_t)fabsl(b.re));
    const ga_host_operands factors = {.a = b, .b = ga_host_log(in)};
    return ga_value_c99(cexpl(ga_c99_of(ga_host_multiply(&factors))));
}

ga_value ga_host_cis(const ga_host_operands *in)
{
    return ga_value_complex(cosl(in->a.re), sinl(in->a.re));
}

long double complex ga_unit_root(int64_t k, int64_t n)
{
    const int64_t quadrant = 4 * k / n;
    const long double angle = half_pi * (long double)(4 * k % n) / (long double)n;
    const long double cosine = cosl(angle), sine = sinl(angle);
    const long double complex w = quadrant % 2 ? ga_c99(-sine, -cosine) : ga_c99(cosine, -sine);
    return quadrant < 2 ? w : -w;
}

ga_value ga_host_unit_root(const ga_host_operands *in)
{
    return ga_value_c99(ga_unit_root((int64_t)in->a.bits, (int64_t)in->b.bits));
}
