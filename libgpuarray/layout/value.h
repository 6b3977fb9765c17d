/* Single values on the host, and casts between dtypes.
 *
 * A cast is NumPy's: integers wrap, floats round to nearest even, anything but zero is true, and a
 * complex number gives its real part to a real dtype. Only float to integer differs: it saturates,
 * and NaN gives 0. */
#pragma once

#include <math.h>

#include "layout/dtype.h"

/* A value of any dtype, held exactly. */
typedef struct ga_value {
    ga_kind kind;
    uint64_t bits;      /* a bool or an integer, sign-extended; else 0 */
    long double re, im; /* any kind */
} ga_value;

static inline ga_value ga_value_bool(bool x)
{
    return (ga_value){.kind = GA_KIND_BOOL, .bits = x, .re = x};
}

static inline ga_value ga_value_signed(int64_t x)
{
    return (ga_value){.kind = GA_KIND_SIGNED, .bits = (uint64_t)x, .re = (long double)x};
}

static inline ga_value ga_value_unsigned(uint64_t x)
{
    return (ga_value){.kind = GA_KIND_UNSIGNED, .bits = x, .re = (long double)x};
}

static inline ga_value ga_value_real(long double x)
{
    return (ga_value){.kind = GA_KIND_REAL, .re = x};
}

static inline ga_value ga_value_complex(long double re, long double im)
{
    return (ga_value){.kind = GA_KIND_COMPLEX, .re = re, .im = im};
}

static inline bool ga_value_is_complex(ga_value x)
{
    return x.kind == GA_KIND_COMPLEX;
}

static inline bool ga_value_is_finite(ga_value x)
{
    return isfinite(x.re) && isfinite(x.im);
}

static inline bool ga_value_is_nan(ga_value x)
{
    return isnan(x.re) || isnan(x.im);
}

/* Elements need no alignment. Storing casts. */
ga_value ga_value_load(ga_dtype dtype, const void *bytes);
void ga_value_store(ga_dtype dtype, void *bytes, ga_value value);

ga_value ga_value_cast(ga_dtype dtype, ga_value value);
ga_number ga_number_of(ga_dtype dtype, ga_value value);

/* The range of an integer dtype, and whether a bool or an integer lies in it. */
int64_t ga_dtype_lowest(ga_dtype dtype);
uint64_t ga_dtype_highest(ga_dtype dtype);
bool ga_value_fits(ga_dtype dtype, ga_value value);
