#include "array/operand.h"

#include <inttypes.h>

#include "base/error.h"

ga_operand ga_operand_array(const ga_array *a)
{
    return (ga_operand){.kind = GA_OPERAND_ARRAY, .array = a};
}

ga_operand ga_operand_bool(bool x)
{
    return (ga_operand){.kind = GA_OPERAND_BOOL, .i = x};
}

ga_operand ga_operand_int(int64_t x)
{
    return (ga_operand){.kind = GA_OPERAND_INT, .i = x};
}

ga_operand ga_operand_uint(uint64_t x)
{
    return (ga_operand){.kind = GA_OPERAND_UINT, .i = (int64_t)x};
}

ga_operand ga_operand_real(double x)
{
    return (ga_operand){.kind = GA_OPERAND_REAL, .re = x};
}

ga_operand ga_operand_complex(double re, double im)
{
    return (ga_operand){.kind = GA_OPERAND_COMPLEX, .re = re, .im = im};
}

ga_operand(ga_scalar)(ga_dtype dtype, ga_operand x)
{
    x.dtype = (int32_t)dtype;
    return x;
}

ga_status ga_operand_check(const ga_operand *operand, const char *what)
{
    if (operand->kind == GA_OPERAND_HOST)
        return ga_fail(GA_ERR_ARGUMENT, "%s is a host buffer, which only ga_launch takes", what);
    if (operand->kind < GA_OPERAND_ARRAY || operand->kind > GA_OPERAND_COMPLEX)
        return ga_fail(GA_ERR_ARGUMENT, "%s has the unknown operand kind %d", what, operand->kind);
    if (operand->kind != GA_OPERAND_ARRAY)
        return operand->dtype == GA_AUTO ? GA_OK : ga_dtype_check((ga_dtype)operand->dtype);

    if (!operand->array)
        return ga_fail_null_argument(what);
    if (operand->array == GA_NEW || operand->array == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT, "%s is GA_NEW or GA_LAZY, which only `out` may be", what);
    if (operand->dtype != GA_AUTO)
        return ga_fail(GA_ERR_ARGUMENT,
                       "%s is an array in ga_scalar, which takes a number; use ga_astype", what);
    return GA_OK;
}

ga_value ga_operand_value(const ga_operand *operand)
{
    switch (operand->kind) {
    case GA_OPERAND_BOOL:
        return ga_value_bool(operand->i);
    case GA_OPERAND_INT:
        return ga_value_signed(operand->i);
    case GA_OPERAND_UINT:
        return ga_value_unsigned((uint64_t)operand->i);
    case GA_OPERAND_REAL:
        return ga_value_real(operand->re);
    default:
        return ga_value_complex(operand->re, operand->im);
    }
}

ga_type ga_operand_type(const ga_operand *operand)
{
    static const ga_dtype defaults[] = {
        [GA_OPERAND_BOOL] = GA_BOOL, [GA_OPERAND_INT] = GA_I64,      [GA_OPERAND_UINT] = GA_I64,
        [GA_OPERAND_REAL] = GA_F64,  [GA_OPERAND_COMPLEX] = GA_C128,
    };
    if (operand->kind == GA_OPERAND_ARRAY)
        return (ga_type){operand->array->view.dtype, false};
    if (operand->dtype != GA_AUTO)
        return (ga_type){(ga_dtype)operand->dtype, false};
    const bool past_i64 = operand->kind == GA_OPERAND_UINT && operand->i < 0;
    return (ga_type){past_i64 ? GA_U64 : defaults[operand->kind], true};
}

static ga_status check_number(ga_value value, ga_dtype dtype)
{
    if (value.kind == GA_KIND_COMPLEX && !ga_dtype_is_complex(dtype) && dtype != GA_BOOL)
        return ga_fail(GA_ERR_DTYPE, "a complex number cannot be cast to %s", ga_dtype_name(dtype));
    if (value.kind < GA_KIND_REAL && ga_dtype_is_integer(dtype) && !ga_value_fits(dtype, value)) {
        const bool negative = value.re < 0;
        return ga_fail(GA_ERR_DTYPE, "the integer %s%" PRIu64 " does not fit %s",
                       negative ? "-" : "", negative ? -value.bits : value.bits,
                       ga_dtype_name(dtype));
    }
    return GA_OK;
}

/* Copies only the axes in use: a whole layout is half a kilobyte. */
static void borrow_view(ga_view *view, const ga_view *from)
{
    view->source = from->source;
    view->dtype = from->dtype;
    view->number = from->number;
    view->layout.rank = from->layout.rank;
    view->layout.offset = from->layout.offset;
    for (int axis = 0; axis < from->layout.rank; axis++) {
        view->layout.shape[axis] = from->layout.shape[axis];
        view->layout.strides[axis] = from->layout.strides[axis];
    }
}

ga_status ga_operand_view(ga_view *view, const ga_operand *operand, ga_dtype wanted)
{
    if (operand->kind == GA_OPERAND_ARRAY) {
        borrow_view(view, &operand->array->view);
        return GA_OK;
    }

    const ga_type type = ga_operand_type(operand);
    const ga_value value = ga_operand_value(operand);
    view->source = GA_SOURCE_NUMBER;
    view->dtype = type.weak && wanted != GA_AUTO ? wanted : type.dtype;
    view->number = ga_number_of(view->dtype, value);
    view->layout.rank = 0;
    view->layout.offset = 0;
    return check_number(value, view->dtype);
}
