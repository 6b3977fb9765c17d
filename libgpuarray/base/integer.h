/* Small integer arithmetic. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GA_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t ga_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Not ga_greater, which is the public comparison of arrays. */
static inline int64_t ga_larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ga_clamped(int64_t x, int64_t low, int64_t high)
{
    return ga_lesser(ga_larger(x, low), high);
}

static inline int64_t ga_magnitude(int64_t x)
{
    return x < 0 ? -x : x;
}

/* For a >= 0 and b > 0. */
static inline int64_t ga_divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t ga_round_up(int64_t a, int64_t multiple)
{
    return ga_divide_up(a, multiple) * multiple;
}

static inline int64_t ga_greatest_common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static inline bool ga_is_pow2(int64_t x)
{
    return x > 0 && (x & (x - 1)) == 0;
}

/* The greatest power of two not above x, or 1. */
static inline int64_t ga_pow2_below(int64_t x)
{
    return x <= 1 ? 1 : (int64_t)1 << (63 - __builtin_clzll((unsigned long long)x));
}

/* The least power of two not below x, for x <= 2^62. */
static inline int64_t ga_pow2_above(int64_t x)
{
    return x <= 1 ? 1 : 2 * ga_pow2_below(x - 1);
}

/* The exponent of that power. */
static inline int ga_log2_above(int64_t x)
{
    return __builtin_ctzll((unsigned long long)ga_pow2_above(x));
}
