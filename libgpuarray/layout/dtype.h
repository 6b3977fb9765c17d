/* The fourteen dtypes: their kinds and NumPy 2's promotion. */
#pragma once

#include <gpuarray/error.h>

enum { GA_DTYPE_END = GA_C128 + 1 };

/* In the order of same-kind casting: a value may move to its own kind or a later one. */
typedef enum ga_kind {
    GA_KIND_BOOL,
    GA_KIND_UNSIGNED,
    GA_KIND_SIGNED,
    GA_KIND_REAL,
    GA_KIND_COMPLEX,
} ga_kind;

/* Fails with GA_ERR_DTYPE unless `dtype` is one of the fourteen. The rest trust their arguments. */
ga_status ga_dtype_check(ga_dtype dtype);

/* The dtype of this name, which need not be terminated, or GA_AUTO. */
ga_dtype ga_dtype_named(const char *name, size_t length);

ga_kind ga_dtype_kind(ga_dtype dtype);
ga_dtype ga_dtype_promote(ga_dtype a, ga_dtype b);
ga_dtype ga_dtype_part(ga_dtype dtype);    /* c64 -> f32, c128 -> f64, and the others themselves */
ga_dtype ga_dtype_complex(ga_dtype dtype); /* promoted with c64 */

/* The real dtype, f32 or f64, in which work that needs floats is done on this one. */
static inline ga_dtype ga_dtype_precision(ga_dtype dtype)
{
    return ga_dtype_part(ga_dtype_complex(dtype));
}

static inline int64_t ga_dtype_bytes(ga_dtype dtype)
{
    return (int64_t)ga_dtype_size(dtype);
}

static inline bool ga_dtype_is_integer(ga_dtype dtype)
{
    return dtype >= GA_I8 && dtype <= GA_U64;
}

/* Real or complex. */
static inline bool ga_dtype_is_float(ga_dtype dtype)
{
    return dtype >= GA_F16;
}

static inline bool ga_dtype_is_complex(ga_dtype dtype)
{
    return dtype >= GA_C64;
}

/* An operand as promotion sees it. A weak one is a C number: it brings its kind but not its
 * precision, and `dtype` is what it would be alone: bool, i64, f64, c128, or u64 past i64. */
typedef struct ga_type {
    ga_dtype dtype;
    bool weak;
} ga_type;

/* NumPy's result_type, of one type or more. */
ga_dtype ga_types_promote(const ga_type *types, int count);

/* A set of dtypes. */
typedef uint32_t ga_dtypes;
#define GA_DTYPE_BIT(dtype) ((ga_dtypes)1 << (dtype))
#define GA_DTYPES_FP64 (GA_DTYPE_BIT(GA_F64) | GA_DTYPE_BIT(GA_C128))

/* One element as it lies in memory, from byte 0; the bytes past it are zero. */
typedef union ga_number {
    unsigned char bytes[16];
    int64_t i64;
    float f32;
    double f64;
} ga_number;
