#include "layout/value.h"

#include <math.h>
#include <string.h>

typedef union element {
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32[2];
    double f64[2];
} element;

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION = 0x3ff };

static float from_half(uint16_t half)
{
    const int exponent = (half & HALF_INFINITY) >> 10, fraction = half & HALF_FRACTION;
    float magnitude;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = ldexpf((float)fraction, -24);
    else
        magnitude = ldexpf((float)(fraction + 1024), exponent - 25);
    return half & HALF_SIGN ? -magnitude : magnitude;
}

static uint16_t to_half(long double x)
{
    const int sign = signbit(x) ? HALF_SIGN : 0;
    const long double magnitude = fabsl(x);
    if (!(magnitude < 65520))
        return (uint16_t)(sign | (isnan(x) ? HALF_NAN : HALF_INFINITY));

    /* Adding the significand, leading bit and all, lets its rounding carry into the exponent. */
    const int exponent = magnitude < 0x1p-14L ? -14 : ilogbl(magnitude);
    const int significand = (int)rintl(ldexpl(magnitude, 10 - exponent));
    return (uint16_t)(sign | (((exponent + 14) << 10) + significand));
}

uint64_t ga_dtype_highest(ga_dtype dtype)
{
    const bool has_sign = ga_dtype_kind(dtype) == GA_KIND_SIGNED;
    return UINT64_MAX >> (64 - 8 * ga_dtype_bytes(dtype) + has_sign);
}

int64_t ga_dtype_lowest(ga_dtype dtype)
{
    return ga_dtype_kind(dtype) == GA_KIND_SIGNED ? -(int64_t)ga_dtype_highest(dtype) - 1 : 0;
}

bool ga_value_fits(ga_dtype dtype, ga_value value)
{
    if (value.re < 0)
        return (int64_t)value.bits >= ga_dtype_lowest(dtype);
    return value.bits <= ga_dtype_highest(dtype);
}

static uint64_t integer_bits(ga_dtype dtype, ga_value value)
{
    if (value.kind < GA_KIND_REAL)
        return value.bits;
    if (isnan(value.re))
        return 0;
    if (value.re >= (long double)ga_dtype_highest(dtype))
        return ga_dtype_highest(dtype);
    if (value.re <= (long double)ga_dtype_lowest(dtype))
        return (uint64_t)ga_dtype_lowest(dtype);
    return value.re < 0 ? (uint64_t)(int64_t)value.re : (uint64_t)value.re;
}

static ga_value decoded(ga_dtype dtype, const element *e)
{
    switch (dtype) {
    case GA_BOOL:
        return ga_value_bool(e->u8);
    case GA_I8:
        return ga_value_signed(e->i8);
    case GA_I16:
        return ga_value_signed(e->i16);
    case GA_I32:
        return ga_value_signed(e->i32);
    case GA_I64:
        return ga_value_signed(e->i64);
    case GA_U8:
        return ga_value_unsigned(e->u8);
    case GA_U16:
        return ga_value_unsigned(e->u16);
    case GA_U32:
        return ga_value_unsigned(e->u32);
    case GA_U64:
        return ga_value_unsigned(e->u64);
    case GA_F16:
        return ga_value_real(from_half(e->u16));
    case GA_F32:
        return ga_value_real(e->f32[0]);
    case GA_F64:
        return ga_value_real(e->f64[0]);
    case GA_C64:
        return ga_value_complex(e->f32[0], e->f32[1]);
    default:
        return ga_value_complex(e->f64[0], e->f64[1]);
    }
}

static element encoded(ga_dtype dtype, ga_value value)
{
    switch (dtype) {
    case GA_BOOL:
        return (element){.u8 = value.re != 0 || value.im != 0};
    case GA_I8:
    case GA_U8:
        return (element){.u8 = (uint8_t)integer_bits(dtype, value)};
    case GA_I16:
    case GA_U16:
        return (element){.u16 = (uint16_t)integer_bits(dtype, value)};
    case GA_I32:
    case GA_U32:
        return (element){.u32 = (uint32_t)integer_bits(dtype, value)};
    case GA_I64:
    case GA_U64:
        return (element){.u64 = integer_bits(dtype, value)};
    case GA_F16:
        return (element){.u16 = to_half(value.re)};
    case GA_F32:
    case GA_C64:
        return (element){.f32 = {(float)value.re, (float)value.im}};
    default:
        return (element){.f64 = {(double)value.re, (double)value.im}};
    }
}

ga_value ga_value_load(ga_dtype dtype, const void *bytes)
{
    element e = {.f64 = {0, 0}};
    memcpy(&e, bytes, ga_dtype_size(dtype));
    return decoded(dtype, &e);
}

void ga_value_store(ga_dtype dtype, void *bytes, ga_value value)
{
    const element e = encoded(dtype, value);
    memcpy(bytes, &e, ga_dtype_size(dtype));
}

ga_value ga_value_cast(ga_dtype dtype, ga_value value)
{
    const element e = encoded(dtype, value);
    return decoded(dtype, &e);
}

ga_number ga_number_of(ga_dtype dtype, ga_value value)
{
    ga_number number = {{0}};
    ga_value_store(dtype, number.bytes, value);
    return number;
}
