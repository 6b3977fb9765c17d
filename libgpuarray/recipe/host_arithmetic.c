/* Host functions: arithmetic, bits, order and logic. Integers are computed modulo 2^64. */
#include "recipe/host.h"

#include <math.h>

static bool is_whole(ga_value x)
{
    return x.kind < GA_KIND_REAL;
}

ga_value ga_host_cast(const ga_host_operands *in)
{
    return ga_value_cast(in->result, in->a);
}

/* ---- Sums and products ---- */

ga_value ga_host_add(const ga_host_operands *in)
{
    const ga_value a = in->a, b = in->b;
    return is_whole(a) ? ga_value_unsigned(a.bits + b.bits)
                       : (ga_value){a.kind, .re = a.re + b.re, .im = a.im + b.im};
}

ga_value ga_host_subtract(const ga_host_operands *in)
{
    const ga_value a = in->a, b = in->b;
    return is_whole(a) ? ga_value_unsigned(a.bits - b.bits)
                       : (ga_value){a.kind, .re = a.re - b.re, .im = a.im - b.im};
}

static ga_value product(ga_value a, ga_value b)
{
    if (ga_value_is_complex(a) && ga_value_is_complex(b))
        return ga_value_complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    if (ga_value_is_complex(a) || ga_value_is_complex(b))
        return ga_value_complex(a.re * b.re, ga_value_is_complex(a) ? a.im * b.re : a.re * b.im);
    return is_whole(a) ? ga_value_unsigned(a.bits * b.bits) : ga_value_real(a.re * b.re);
}

ga_value ga_host_multiply(const ga_host_operands *in)
{
    return product(in->a, in->b);
}

ga_value ga_host_square(const ga_host_operands *in)
{
    return product(in->a, in->a);
}

ga_value ga_host_abs2(const ga_host_operands *in)
{
    const ga_value a = in->a;
    return is_whole(a) ? product(a, a) : ga_value_real(a.re * a.re + a.im * a.im);
}

/* ---- Signs and parts ---- */

ga_value ga_host_positive(const ga_host_operands *in)
{
    return in->a;
}

ga_value ga_host_negative(const ga_host_operands *in)
{
    const ga_value a = in->a;
    if (ga_value_is_complex(a))
        return ga_value_complex(-a.re, -a.im);
    return is_whole(a) ? ga_value_unsigned(-a.bits) : ga_value_real(-a.re);
}

ga_value ga_host_abs(const ga_host_operands *in)
{
    if (is_whole(in->a))
        return in->a.re < 0 ? ga_host_negative(in) : in->a;
    return ga_value_real(hypotl(in->a.re, in->a.im));
}

static int sign_of(long double x)
{
    return (x > 0) - (x < 0);
}

ga_value ga_host_sign(const ga_host_operands *in)
{
    const ga_value a = in->a;
    if (!ga_value_is_complex(a))
        return ga_value_is_nan(a) ? a : ga_value_signed(sign_of(a.re));
    if (!isinf(a.re) != !isinf(a.im))
        return ga_value_complex(isinf(a.re) ? sign_of(a.re) : 0, isinf(a.im) ? sign_of(a.im) : 0);
    const long double radius = hypotl(a.re, a.im);
    return radius == 0 ? ga_value_complex(0, 0) : ga_value_complex(a.re / radius, a.im / radius);
}

ga_value ga_host_real(const ga_host_operands *in)
{
    return ga_value_is_complex(in->a) ? ga_value_real(in->a.re) : in->a;
}

ga_value ga_host_imag(const ga_host_operands *in)
{
    return ga_value_real(in->a.im);
}

ga_value ga_host_complex(const ga_host_operands *in)
{
    return ga_value_complex(in->a.re, in->b.re);
}

ga_value ga_host_conj(const ga_host_operands *in)
{
    return ga_value_is_complex(in->a) ? ga_value_complex(in->a.re, -in->a.im) : in->a;
}

#define ROUNDING(name, function)                                           \
    ga_value ga_host_##name(const ga_host_operands *in)                    \
    {                                                                      \
        const ga_value a = in->a;                                          \
        return (ga_value){a.kind, a.bits, function(a.re), function(a.im)}; \
    }
ROUNDING(ceil, ceill)
ROUNDING(floor, floorl)
ROUNDING(round, rintl)
ROUNDING(trunc, truncl)

/* ---- Division ---- */

static ga_value quotient(ga_value a, ga_value b)
{
    if (!ga_value_is_complex(b))
        return (ga_value){a.kind, .re = a.re / b.re,
                          .im = ga_value_is_complex(a) ? a.im / b.re : 0};
    if (b.re == 0 && b.im == 0)
        return ga_value_complex(a.re * INFINITY, a.im * INFINITY);

    /* An infinite divisor is a direction and an infinite norm. */
    const long double norm = b.re * b.re + b.im * b.im;
    if (isinf(norm))
        b = ga_host_sign(&(ga_host_operands){.a = b});
    const ga_value top = product(a, ga_value_complex(b.re, -b.im));
    return ga_value_complex(top.re / norm, top.im / norm);
}

ga_value ga_host_divide(const ga_host_operands *in)
{
    return quotient(in->a, in->b);
}

ga_value ga_host_reciprocal(const ga_host_operands *in)
{
    if (is_whole(in->a))
        return ga_value_signed(fabsl(in->a.re) == 1 ? sign_of(in->a.re) : 0);
    return quotient((ga_value){in->a.kind, .re = 1}, in->a);
}

static uint64_t magnitude(ga_value x)
{
    return x.re < 0 ? -x.bits : x.bits;
}

static uint64_t whole_floor_quotient(ga_value a, ga_value b)
{
    const uint64_t top = magnitude(a), bottom = magnitude(b);
    if (bottom == 0)
        return 0;
    return (a.re < 0) == (b.re < 0) ? top / bottom : -(top / bottom + (top % bottom != 0));
}

ga_value ga_host_floor_divide(const ga_host_operands *in)
{
    if (is_whole(in->a))
        return ga_value_unsigned(whole_floor_quotient(in->a, in->b));
    const long double a = in->a.re, b = in->b.re;
    if (b == 0)
        return ga_value_real(a / b);
    const long double rest = fmodl(a, b), truncated = roundl((a - rest) / b);
    return ga_value_real(copysignl(rest * b < 0 ? truncated - 1 : truncated, a / b));
}

ga_value ga_host_remainder(const ga_host_operands *in)
{
    const ga_value a = in->a, b = in->b;
    if (is_whole(a))
        return ga_value_unsigned(b.bits ? a.bits - whole_floor_quotient(a, b) * b.bits : 0);
    const long double rest = fmodl(a.re, b.re);
    return ga_value_real(copysignl(rest * b.re < 0 ? rest + b.re : rest, b.re));
}

/* ---- Bits ---- */

#define BITWISE(name, expression)                       \
    ga_value ga_host_##name(const ga_host_operands *in) \
    {                                                   \
        const uint64_t a = in->a.bits, b = in->b.bits;  \
        return ga_value_unsigned(expression);           \
    }
BITWISE(bitwise_and, (a & b))
BITWISE(bitwise_or, a | b)
BITWISE(bitwise_xor, a ^ b)
BITWISE(bitwise_left_shift, b < 64 ? a << b : 0)

ga_value ga_host_bitwise_right_shift(const ga_host_operands *in)
{
    const uint64_t fill = in->a.re < 0 ? UINT64_MAX : 0, count = in->b.bits;
    return ga_value_unsigned(count < 64 ? ((in->a.bits ^ fill) >> count) ^ fill : fill);
}

ga_value ga_host_bitwise_invert(const ga_host_operands *in)
{
    return in->a.kind == GA_KIND_BOOL ? ga_value_bool(!in->a.bits) : ga_value_unsigned(~in->a.bits);
}

/* ---- Order and logic ---- */

/* -1, 0 or 1; NaN if either holds a NaN, so that comparing this with 0 compares them. */
static double order(ga_value a, ga_value b)
{
    if (ga_value_is_nan(a) || ga_value_is_nan(b))
        return NAN;
    if (a.re != b.re)
        return a.re < b.re ? -1 : 1;
    return (a.im > b.im) - (a.im < b.im);
}

#define PREDICATE(name, expression)                     \
    ga_value ga_host_##name(const ga_host_operands *in) \
    {                                                   \
        return ga_value_bool(expression);               \
    }
PREDICATE(equal, order(in->a, in->b) == 0)
PREDICATE(not_equal, order(in->a, in->b) != 0)
PREDICATE(less, order(in->a, in->b) < 0)
PREDICATE(less_equal, order(in->a, in->b) <= 0)
PREDICATE(greater, order(in->a, in->b) > 0)
PREDICATE(greater_equal, order(in->a, in->b) >= 0)
PREDICATE(isnan, ga_value_is_nan(in->a))
PREDICATE(isinf, isinf(in->a.re) || isinf(in->a.im))
PREDICATE(isfinite, ga_value_is_finite(in->a))
PREDICATE(signbit, signbit(in->a.re))
PREDICATE(logical_not, !in->a.bits)
PREDICATE(logical_and, in->a.bits && in->b.bits)
PREDICATE(logical_or, in->a.bits || in->b.bits)
PREDICATE(logical_xor, in->a.bits != in->b.bits)

static ga_value least(ga_value a, ga_value b)
{
    return ga_value_is_nan(a) || order(a, b) <= 0 ? a : b;
}

static ga_value greatest(ga_value a, ga_value b)
{
    return ga_value_is_nan(a) || order(a, b) >= 0 ? a : b;
}

ga_value ga_host_minimum(const ga_host_operands *in)
{
    return least(in->a, in->b);
}

ga_value ga_host_maximum(const ga_host_operands *in)
{
    return greatest(in->a, in->b);
}

ga_value ga_host_clip(const ga_host_operands *in)
{
    return least(greatest(in->a, in->b), in->c);
}

ga_value ga_host_where(const ga_host_operands *in)
{
    return in->a.bits ? in->b : in->c;
}

/* ---- Indices ---- */

ga_value ga_host_check_index(const ga_host_operands *in)
{
    const uint64_t position = in->a.re < 0 ? in->a.bits + in->b.bits : in->a.bits;
    return ga_value_signed(position < in->b.bits ? (int64_t)position : -1);
}

ga_value ga_host_quotient(const ga_host_operands *in)
{
    return ga_host_floor_divide(in);
}

/* A complex number with no NaN comes first, then one whose imaginary part alone is NaN, then one
 * whose real part alone is. Within each group the parts that are numbers decide. */
ga_value ga_host_precedes(const ga_host_operands *in)
{
    const ga_value a = in->a, b = in->b;
    const int group_of_a = 2 * !!isnan(a.re) + !!isnan(a.im);
    const int group_of_b = 2 * !!isnan(b.re) + !!isnan(b.im);
    if (group_of_a != group_of_b)
        return ga_value_bool(group_of_a < group_of_b);
    return ga_value_bool(a.re < b.re || (!(a.re > b.re) && a.im < b.im));
}

ga_value ga_host_popcount(const ga_host_operands *in)
{
    return ga_value_signed(__builtin_popcountll(in->a.bits));
}

ga_value ga_host_rank(const ga_host_operands *in)
{
    const uint64_t from_here = in->a.bits >> in->c.bits % 32;
    const int64_t rank = (int64_t)in->b.bits - __builtin_popcountll(from_here);
    return ga_value_signed(from_here & 1 && rank < (int64_t)in->d.bits ? rank : -1);
}
