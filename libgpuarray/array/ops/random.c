/* A random number is an elementwise function of the seed, the counter and its own position. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/compose.h"
#include "base/error.h"
#include "base/integer.h"
#include "layout/value.h"

enum { BLOCK_BYTES = 16, LEAST_BYTES = 4 };

typedef struct request {
    ga_queue *queue;
    ga_dtype dtype;
    ga_ints shape;
    ga_rng *rng;
    ga_op_id op;
    ga_dtype drawn; /* what the operation gives */
    uint64_t low, range;
} request;

static ga_status check_request(const request *asked)
{
    GA_TRY(ga_request_check(asked->queue, asked->dtype, asked->shape));
    return asked->rng ? GA_OK : ga_fail(GA_ERR_ARGUMENT, "rng is NULL");
}

static ga_array *numbers(const request *asked, const ga_layout *layout)
{
    ga_args operands =
        GA_ARGS(ga_scalar(GA_U64, asked->rng->seed), ga_scalar(GA_U64, asked->rng->counter),
                ga_places(asked->queue, layout), ga_scalar(GA_U64, asked->range));
    operands.n = ga_op_of(asked->op)->arity;
    ga_array *drawn = ga_internal(asked->op, asked->drawn, operands);
    if (asked->op == GA_OP_BELOW)
        drawn = ga_add(GA_LAZY, drawn, ga_scalar(GA_U64, asked->low));
    return ga_astype(GA_LAZY, drawn, asked->dtype);
}

static ga_array *draw(ga_array *out, const request *asked)
{
    ga_layout layout;
    ga_layout_contiguous(&layout, asked->shape.n, asked->shape.v);
    const ga_scope scope = GA_LOCAL_SCOPE();
    out = ga_compose_end(scope, out, numbers(asked, &layout));
    const int64_t per_block = BLOCK_BYTES / ga_larger(ga_dtype_bytes(asked->drawn), LEAST_BYTES);
    if (out)
        asked->rng->counter += (uint64_t)ga_divide_up(ga_layout_size(&layout), per_block);
    return out;
}

ga_array *ga_random_uniform(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape, ga_rng *rng)
{
    GA_ENTER();
    dtype = dtype == GA_AUTO ? GA_F64 : dtype;
    const request asked = {q, dtype, shape, rng, GA_OP_UNIFORM, .drawn = dtype};
    if (check_request(&asked) != GA_OK)
        return NULL;
    if (ga_dtype_kind(dtype) != GA_KIND_REAL)
        return ga_fail_null(GA_ERR_DTYPE, "uniform numbers are f16, f32 or f64, not %s",
                            ga_dtype_name(dtype));
    return draw(out, &asked);
}

ga_array *ga_random_normal(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape, ga_rng *rng)
{
    GA_ENTER();
    dtype = dtype == GA_AUTO ? GA_F64 : dtype;
    const request asked = {q,   dtype,        shape,
                           rng, GA_OP_NORMAL, .drawn = dtype == GA_F16 ? GA_F32 : dtype};
    if (check_request(&asked) != GA_OK)
        return NULL;
    if (!ga_dtype_is_float(dtype))
        return ga_fail_null(GA_ERR_DTYPE, "normal numbers are real or complex, not %s",
                            ga_dtype_name(dtype));
    return draw(out, &asked);
}

static ga_status check_range(ga_dtype dtype, int64_t low, int64_t high)
{
    if (ga_dtype_is_float(dtype))
        return ga_fail(GA_ERR_DTYPE, "random integers cannot be %s", ga_dtype_name(dtype));
    if (low >= high)
        return ga_fail(GA_ERR_ARGUMENT, "there is no integer from %" PRId64 " up to %" PRId64, low,
                       high);
    const bool fits = dtype == GA_BOOL ? low >= 0 && high <= 2
                                       : ga_value_fits(dtype, ga_value_signed(low)) &&
                                             ga_value_fits(dtype, ga_value_signed(high - 1));
    if (!fits)
        return ga_fail(GA_ERR_DTYPE,
                       "the integers from %" PRId64 " up to %" PRId64 " do not fit %s", low, high,
                       ga_dtype_name(dtype));
    return GA_OK;
}

ga_array *ga_random_integers(ga_array *out, ga_queue *q, ga_dtype dtype, ga_ints shape, int64_t low,
                             int64_t high, ga_rng *rng)
{
    GA_ENTER();
    dtype = dtype == GA_AUTO ? GA_I64 : dtype;
    const uint64_t range = (uint64_t)high - (uint64_t)low;
    const ga_dtype drawn = range - 1 <= UINT32_MAX ? GA_U32 : GA_U64;
    const request asked = {q, dtype, shape, rng, GA_OP_BELOW, drawn, (uint64_t)low, range};
    if (check_request(&asked) != GA_OK || check_range(dtype, low, high) != GA_OK)
        return NULL;
    return draw(out, &asked);
}
