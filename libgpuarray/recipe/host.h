/* Each operation on the host, in long double: what the device's helpers are checked against. */
#pragma once

#include <complex.h>

#include "recipe/op.h"

#define GA_HOST_DECLARATION(ID, name, ...) ga_host_function ga_host_##name;
GA_EACH_OP(GA_HOST_DECLARATION)

ga_host_function ga_host_cast, ga_host_check_index, ga_host_quotient, ga_host_unit_root;
ga_host_function ga_host_precedes, ga_host_popcount, ga_host_rank;
ga_host_function ga_host_uniform, ga_host_normal, ga_host_below;

/* exp(-2 pi i k / n) for 0 <= k < n, exact on the axes. */
long double _Complex ga_unit_root(int64_t k, int64_t n);

static inline ga_value ga_value_c99(long double _Complex z)
{
    return ga_value_complex(creall(z), cimagl(z));
}

/* Unlike re + im * I, this keeps infinities and the signs of zeros. */
static inline long double _Complex ga_c99(long double re, long double im)
{
    return __builtin_complex(re, im);
}

static inline long double _Complex ga_c99_of(ga_value value)
{
    return ga_c99(value.re, value.im);
}
