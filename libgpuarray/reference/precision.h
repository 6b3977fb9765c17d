/* The sizes of values, and the limits of the float dtypes. */
#pragma once

#include <float.h>
#include <math.h>

#include "layout/value.h"

typedef struct ga_precision {
    long double epsilon, least_normal, greatest;

    /* OpenCL lets a device flush subnormal floats to zero, but not halves. */
    long double least_kept;
} ga_precision;

/* For a float dtype. */
static inline const ga_precision *ga_precision_of(ga_dtype dtype)
{
    static const ga_precision half = {0x1p-10L, 0x1p-14L, 65504, 0x1p-24L},
                              single = {FLT_EPSILON, FLT_MIN, FLT_MAX, FLT_MIN},
                              twice = {DBL_EPSILON, DBL_MIN, DBL_MAX, DBL_MIN};
    return dtype == GA_F16 ? &half : dtype == GA_F32 || dtype == GA_C64 ? &single : &twice;
}

/* The epsilon that a float dtype is computed with. */
static inline long double ga_working_epsilon(ga_dtype dtype)
{
    return ga_precision_of(ga_dtype_precision(dtype))->epsilon;
}

static inline long double ga_modulus(ga_value x)
{
    return x.im == 0 ? fabsl(x.re) : sqrtl(x.re * x.re + x.im * x.im);
}

/* 0 between two NaNs or equal infinities, and infinite from either to anything else. */
static inline long double ga_distance(ga_value a, ga_value b)
{
    if (ga_value_is_finite(a) && ga_value_is_finite(b))
        return ga_modulus(ga_value_complex(a.re - b.re, a.im - b.im));
    const bool same = (a.re == b.re && a.im == b.im) || (ga_value_is_nan(a) && ga_value_is_nan(b));
    return same ? 0 : INFINITY;
}
