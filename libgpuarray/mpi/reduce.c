/* Every reduction is made of sums, products and extremes, whose partial results combine by the same
 * operation. A variance takes two passes, the first for the mean; so does a position, the first for
 * the extreme, and a product, the first for its exponent. The result is made a chunk at a time,
 * which bounds the memory for partial ones.
 *
 * After a failure the arrays here are NULL, which the core's calls pass along. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/options.h"
#include "layout/dtype.h"
#include "layout/shape.h"
#include "mpi/allreduce.h"
#include "mpi/operand.h"
#include "mpi/split.h"

typedef struct reduction {
    ga_collective *call;
    const ga_mpi_split *split;
    ga_reduction op;
    ga_reduce_opts options;
    int64_t axis_list[GA_MAX_RANK];
    ga_ints axes;
    ga_axes axis_set;
    ga_subgroup subgroup;
    int64_t terms;    /* behind each element of the result */
    ga_dtype working; /* of the first pass */
    ga_box kept;      /* this rank's result, with `keepdims` */
    ga_box piece;     /* of that, in hand */
} reduction;

/* The identity of min or max. Casting it to an integer saturates. */
static ga_operand neutral_for(ga_reduction op, ga_dtype dtype)
{
    const double far = op == GA_REDUCE_MIN ? INFINITY : -INFINITY;
    if (dtype == GA_BOOL)
        return ga_operand_bool(op == GA_REDUCE_MIN);
    return ga_scalar(dtype, ga_dtype_is_complex(dtype) ? ga_operand_complex(far, far)
                                                       : ga_operand_real(far));
}

/* `op` of the whole array's `terms`, for the current piece. */
static ga_array *allreduced(const reduction *r, ga_reduction op, const ga_array *terms,
                            ga_dtype dtype)
{
    ga_collective *call = r->call;
    ga_array *partial = NULL;
    if (ga_is_sound(call)) {
        const bool extreme = op == GA_REDUCE_MIN || op == GA_REDUCE_MAX;
        const bool takes_dtype = op == GA_REDUCE_SUM || op == GA_REDUCE_PROD;
        partial =
            extreme && ga_size(terms) == 0
                ? ga_full(call->team->queue, dtype, ga_box_shape(&r->piece), neutral_for(op, dtype))
                : ga_reduce(GA_NEW, op, terms,
                            GA_REDUCE_OPTS(.axes = r->axes, .keepdims = true,
                                           .dtype = takes_dtype ? dtype : GA_AUTO));
        ga_note(call, ga_status_of(partial));
    }
    const ga_reduction joins = op == GA_REDUCE_COUNT_NONZERO ? GA_REDUCE_SUM : op;
    ga_allreduce_run(call, &(ga_allreduce){r->subgroup, joins, dtype, ga_box_size(&r->piece)},
                     partial);
    return ga_is_sound(call) ? partial : NULL;
}

static ga_array *mean_of(const reduction *r, const ga_array *a)
{
    return ga_divide(GA_LAZY, allreduced(r, GA_REDUCE_SUM, a, r->working), (double)r->terms);
}

static ga_array *variance_of(const reduction *r, const ga_array *a)
{
    const ga_array *mean = ga_copy(GA_NEW, mean_of(r, a));
    const ga_array *squares =
        ga_abs2(GA_LAZY, ga_subtract(GA_LAZY, ga_astype(GA_LAZY, a, r->working), mean));
    return ga_divide(GA_LAZY, allreduced(r, GA_REDUCE_SUM, squares, ga_dtype_part(r->working)),
                     fmax((double)r->terms - r->options.correction, 0));
}

/* The place of each of the part's elements in C order among the whole's reduced axes. */
static ga_array *positions(const reduction *r)
{
    ga_box whole = r->split->distribution.whole, own = r->split->part;
    for (int axis = 0; axis < whole.rank; axis++) {
        if (!(r->axis_set & GA_AXIS_BIT(axis))) {
            own.start[axis] = 0;
            own.shape[axis] = whole.shape[axis] = 1;
        }
    }
    const ga_array *all = ga_arange(GA_LAZY, r->call->team->queue, GA_I64, 0, r->terms, 1);
    return ga_box_view(ga_reshape(all, ga_box_shape(&whole)), &own);
}

/* If there is a NaN it is the extreme, but it does not compare equal to itself. */
static ga_array *position_of(const reduction *r, ga_reduction extreme, const ga_array *a)
{
    const ga_array *best = allreduced(r, extreme, a, r->working);
    const ga_array *winners =
        best ? ga_eval(GA_LAZY, "a, best, at, last -> at if (a == best) | (a != a) else last",
                       GA_ARGS(a, best, positions(r), INT64_MAX))
             : NULL;
    return allreduced(r, GA_REDUCE_MIN, winners, GA_I64);
}

/* Exactly 2^k, for each k that gives a normal number. */
static ga_array *power_of_two(const ga_array *k, ga_dtype real)
{
    const char *bits = real == GA_F32 ? "k -> i32(k + 127) << 23" : "k -> k + 1023 << 52";
    return ga_reinterpret(ga_eval(GA_LAZY, bits, GA_ARGS(k)), real);
}

/* This rank's product over 2^exponent. Each of its n terms gets two more factors, on a new last
 * axis, and factor j of those is 2^floor((j - exponent) / 2n). */
static ga_array *scaled_product(const reduction *r, const ga_array *a, const ga_array *exponent)
{
    ga_queue *queue = r->call->team->queue;
    const int rank = r->piece.rank;
    int64_t shape[GA_MAX_RANK + 1], axes[GA_MAX_RANK + 1], count = 1;
    for (int axis = 0; axis <= rank; axis++) {
        const bool is_reduced = axis < rank && r->axis_set & GA_AXIS_BIT(axis);
        shape[axis] = is_reduced ? r->split->part.shape[axis] : 1;
        count *= shape[axis];
    }
    memcpy(axes, r->axes.v, (size_t)r->axes.n * sizeof *axes);
    axes[r->axes.n] = rank;

    const ga_array *term =
        ga_reshape(ga_arange(GA_LAZY, queue, GA_I64, 0, count, 1), (ga_ints){shape, rank + 1});
    const ga_array *slot = ga_arange(GA_LAZY, queue, GA_I64, -1, 2, 1);
    const ga_array *k = ga_eval(GA_LAZY, "term, slot, e, n -> (2 * term + slot - e) // (2 * n)",
                                GA_ARGS(term, slot, ga_expand_dims(exponent, GA_AXES(-1)), count));
    const ga_array *factors =
        ga_where(GA_LAZY, ga_less(GA_LAZY, slot, 0), ga_expand_dims(a, GA_AXES(-1)),
                 power_of_two(k, ga_dtype_part(r->working)));
    const ga_reduce_opts *all = GA_REDUCE_OPTS(.axes = {axes, r->axes.n + 1}, .keepdims = true);
    return ga_squeeze(ga_reduce(GA_LAZY, GA_REDUCE_PROD, factors, all), GA_AXES(-1));
}

/* A rank's own product may overflow where the whole does not, so its exponent is reduced
 * separately. */
static ga_array *float_product_of(const reduction *r, const ga_array *a)
{
    const ga_dtype real = ga_dtype_part(r->working);
    a = ga_astype(GA_LAZY, a, r->working);
    const ga_array *logs =
        ga_eval(GA_LAZY, "a -> log2(abs(a)) if 0 < abs(a) < inf else 0", GA_ARGS(a));
    const ga_reduce_opts *own = GA_REDUCE_OPTS(.axes = r->axes, .keepdims = true);
    const ga_array *own_exponent =
        ga_astype(GA_NEW, ga_reduce(GA_LAZY, GA_REDUCE_SUM, logs, own), GA_I64);
    ga_array *product =
        allreduced(r, GA_REDUCE_PROD, scaled_product(r, a, own_exponent), r->working);
    const ga_array *exponent = allreduced(r, GA_REDUCE_SUM, own_exponent, GA_I64);

    const int most = real == GA_F32 ? 126 : 1022;
    for (int third = 0; third < 3; third++) {
        const ga_array *k = ga_eval(GA_LAZY, "e, j, most -> clip((e + j) // 3, -most, most)",
                                    GA_ARGS(exponent, third, most));
        product = ga_multiply(GA_LAZY, product, power_of_two(k, real));
    }
    return product;
}

static ga_array *result_of(const reduction *r, const ga_array *a)
{
    switch (r->op) {
    case GA_REDUCE_PROD:
        return ga_dtype_is_float(r->working) ? float_product_of(r, a)
                                             : allreduced(r, r->op, a, r->working);
    case GA_REDUCE_MEAN:
        return mean_of(r, a);
    case GA_REDUCE_VAR:
        return variance_of(r, a);
    case GA_REDUCE_STD:
        return ga_sqrt(GA_LAZY, variance_of(r, a));
    case GA_REDUCE_ARGMIN:
        return position_of(r, GA_REDUCE_MIN, a);
    case GA_REDUCE_ARGMAX:
        return position_of(r, GA_REDUCE_MAX, a);
    default:
        return allreduced(r, r->op, a, r->working);
    }
}

static void reduce_across_ranks(reduction *r, ga_array *out, const ga_array *a)
{
    const int64_t limit = r->call->team->chunk_bytes / (int64_t)ga_dtype_size(GA_C128);
    const int64_t pieces = ga_box_count_pieces(&r->kept, limit);
    if (pieces > 1)
        ga_note(r->call, ga_settle(&a, out));
    if (!r->options.keepdims)
        out = ga_expand_dims(out, r->axes);
    for (int64_t index = 0; index < pieces; index++) {
        ga_box terms = r->piece = ga_box_piece(&r->kept, limit, index);
        for (int i = 0; i < r->axes.n; i++)
            terms.shape[r->axes.v[i]] = r->split->part.shape[r->axes.v[i]];
        const ga_scope scope = ga_scope_begin();
        ga_copy(ga_box_view(out, &r->piece), result_of(r, ga_box_view(a, &terms)));
        ga_note(r->call, ga_scope_end(scope));
    }
}

static ga_status take_axes(reduction *r)
{
    const ga_mpi_split *split = r->split;
    const int rank = split->part.rank;
    ga_axis_list list;
    GA_TRY(ga_axes_resolve(r->options.axes, rank, ga_every_axis(rank), &list));
    r->axes = (ga_ints){r->axis_list, list.count};
    r->axis_set = list.set;
    r->subgroup = ga_subgroup_along(&split->distribution, r->call->team->rank, list.set);
    r->kept = ga_box_of(rank, split->part.shape);
    r->terms = 1;
    for (int i = 0; i < list.count; i++) {
        r->axis_list[i] = list.axes[i];
        r->kept.shape[list.axes[i]] = 1;
        r->terms *= split->distribution.whole.shape[list.axes[i]];
    }
    ga_state_axes(r->call, "axes", list.set);
    return GA_OK;
}

/* Has the core library check the same reduction of the whole array, and takes the dtypes from it.
 */
static ga_status find_dtypes(reduction *r, const ga_array *a, ga_dtype *result)
{
    const ga_array *whole = ga_stand_in(a, &r->split->distribution);
    const ga_array *reduced = ga_reduce(GA_LAZY, r->op, whole, &r->options);
    GA_TRY(ga_status_of(reduced));
    r->working = *result = ga_dtype_of(reduced);
    if (r->op == GA_REDUCE_VAR || r->op == GA_REDUCE_STD)
        r->working = ga_dtype_is_complex(r->options.dtype ? r->options.dtype : ga_dtype_of(a))
                         ? ga_dtype_complex(*result)
                         : *result;
    const bool finds = r->op == GA_REDUCE_ARGMIN || r->op == GA_REDUCE_ARGMAX;
    if (finds || r->op == GA_REDUCE_MIN || r->op == GA_REDUCE_MAX)
        r->working = ga_dtype_of(a);
    else if (r->working == GA_F16)
        r->working = GA_F32;
    return GA_OK;
}

static ga_status prepare(reduction *r, ga_array **out, const ga_array **a,
                         const ga_reduce_opts *opts)
{
    ga_dtype dtype;
    GA_TRY(ga_take_split(r->call, r->split, "split"));
    GA_TRY(ga_take_part(r->call, a, &r->split->part));
    GA_TRY(ga_options_read(&r->options, sizeof r->options, opts));
    r->options.struct_size = sizeof r->options;
    GA_TRY(take_axes(r));
    GA_TRY(find_dtypes(r, *a, &dtype));
    uint64_t correction; /* as bits, since a float's text depends on the locale */
    memcpy(&correction, &r->options.correction, sizeof correction);
    ga_state(r->call, ", reduction %d in %s, keepdims %d, correction bits %" PRIx64, (int)r->op,
             ga_dtype_name(r->options.dtype), r->options.keepdims, correction);

    ga_box shape = {0};
    for (int axis = 0; axis < r->kept.rank; axis++)
        if (r->options.keepdims || !(r->axis_set & GA_AXIS_BIT(axis)))
            shape.shape[shape.rank++] = r->kept.shape[axis];
    return ga_take_output(r->call, out, dtype, ga_box_shape(&shape));
}

ga_array *ga_mpi_reduce(ga_array *out, ga_reduction op, const ga_array *a,
                        const ga_mpi_split *split, const ga_reduce_opts *opts)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(split, NULL)) != GA_OK)
        return NULL;
    reduction r = {.call = &call, .split = split, .op = op};
    ga_array *result = out;
    if (ga_all_agree(&call, prepare(&r, &result, &a, opts))) {
        if (r.subgroup.count > 1 && r.terms > 0)
            reduce_across_ranks(&r, result, a);
        else
            ga_note(&call, ga_status_of(ga_reduce(result, op, a, &r.options)));
    }
    return ga_collective_return(&call, out, result);
}
