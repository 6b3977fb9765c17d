#include "layout/dtype.h"

#include <string.h>

#include "base/error.h"

static const struct {
    const char *name;
    size_t size;
    ga_kind kind;
    ga_dtype as_signed; /* the least dtype that holds this one's values and has a sign */
    ga_dtype as_real;   /* ... and is a float */
} dtypes[GA_DTYPE_END] = {
    [GA_AUTO] = {"auto", 0, GA_KIND_BOOL, GA_AUTO, GA_AUTO},
    [GA_BOOL] = {"bool", 1, GA_KIND_BOOL, GA_I8, GA_F16},
    [GA_I8] = {"i8", 1, GA_KIND_SIGNED, GA_I8, GA_F16},
    [GA_I16] = {"i16", 2, GA_KIND_SIGNED, GA_I16, GA_F32},
    [GA_I32] = {"i32", 4, GA_KIND_SIGNED, GA_I32, GA_F64},
    [GA_I64] = {"i64", 8, GA_KIND_SIGNED, GA_I64, GA_F64},
    [GA_U8] = {"u8", 1, GA_KIND_UNSIGNED, GA_I16, GA_F16},
    [GA_U16] = {"u16", 2, GA_KIND_UNSIGNED, GA_I32, GA_F32},
    [GA_U32] = {"u32", 4, GA_KIND_UNSIGNED, GA_I64, GA_F64},
    [GA_U64] = {"u64", 8, GA_KIND_UNSIGNED, GA_F64, GA_F64},
    [GA_F16] = {"f16", 2, GA_KIND_REAL, GA_F16, GA_F16},
    [GA_F32] = {"f32", 4, GA_KIND_REAL, GA_F32, GA_F32},
    [GA_F64] = {"f64", 8, GA_KIND_REAL, GA_F64, GA_F64},
    [GA_C64] = {"c64", 8, GA_KIND_COMPLEX, GA_C64, GA_F32},
    [GA_C128] = {"c128", 16, GA_KIND_COMPLEX, GA_C128, GA_F64},
};

static bool is_listed(ga_dtype dtype)
{
    return (unsigned)dtype < GA_DTYPE_END;
}

const char *ga_dtype_name(ga_dtype dtype)
{
    return is_listed(dtype) ? dtypes[dtype].name : "invalid";
}

size_t ga_dtype_size(ga_dtype dtype)
{
    return is_listed(dtype) ? dtypes[dtype].size : 0;
}

ga_status ga_dtype_check(ga_dtype dtype)
{
    if (dtype == GA_AUTO)
        return ga_fail(GA_ERR_DTYPE, "GA_AUTO will not do here; name a dtype");
    if (!is_listed(dtype))
        return ga_fail(GA_ERR_DTYPE, "%d is not a dtype", (int)dtype);
    return GA_OK;
}

ga_dtype ga_dtype_named(const char *name, size_t length)
{
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++)
        if (strncmp(dtypes[dtype].name, name, length) == 0 && dtypes[dtype].name[length] == '\0')
            return dtype;
    return GA_AUTO;
}

ga_kind ga_dtype_kind(ga_dtype dtype)
{
    return dtypes[dtype].kind;
}

ga_dtype ga_dtype_part(ga_dtype dtype)
{
    return ga_dtype_is_complex(dtype) ? dtypes[dtype].as_real : dtype;
}

ga_dtype ga_dtype_complex(ga_dtype dtype)
{
    return dtypes[dtype].as_real == GA_F64 ? GA_C128 : GA_C64;
}

static ga_dtype later(ga_dtype a, ga_dtype b)
{
    return a > b ? a : b;
}

/* The least dtype of `kind` that holds the values of `dtype`, which is of no later kind. */
static ga_dtype lifted(ga_dtype dtype, ga_kind kind)
{
    switch (kind) {
    case GA_KIND_SIGNED:
        return dtypes[dtype].as_signed;
    case GA_KIND_REAL:
        return dtypes[dtype].as_real;
    case GA_KIND_COMPLEX:
        return ga_dtype_complex(dtype);
    default:
        return dtype;
    }
}

ga_dtype ga_dtype_promote(ga_dtype a, ga_dtype b)
{
    const ga_kind kind = dtypes[a].kind > dtypes[b].kind ? dtypes[a].kind : dtypes[b].kind;
    return later(lifted(a, kind), lifted(b, kind));
}

static ga_dtype promoted_with_weak(ga_dtype strong, ga_dtype weak)
{
    if (strong == GA_AUTO || strong == GA_BOOL)
        return later(strong, weak);
    if (ga_dtype_is_float(strong))
        return weak == GA_C128 ? ga_dtype_complex(strong) : strong;
    return ga_dtype_is_float(weak) ? weak : strong;
}

/* Each dtype is lifted straight to the last kind: pair by pair, i8, u8 and f16 would give f32 in
 * one order and f16 in another. */
ga_dtype ga_types_promote(const ga_type *types, int count)
{
    ga_kind kind = GA_KIND_BOOL;
    for (int i = 0; i < count; i++)
        if (!types[i].weak && dtypes[types[i].dtype].kind > kind)
            kind = dtypes[types[i].dtype].kind;

    ga_dtype strong = GA_AUTO, weak = GA_AUTO;
    for (int i = 0; i < count; i++) {
        if (types[i].weak)
            weak = later(weak, types[i].dtype);
        else
            strong = later(strong, lifted(types[i].dtype, kind));
    }
    return promoted_with_weak(strong, weak);
}
