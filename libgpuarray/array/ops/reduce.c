#include <gpuarray/copy.h>
#include <gpuarray/reduce.h>
#include <gpuarray/scope.h>

#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "layout/rearrange.h"
#include "recipe/draft.h"

/* The reductions of a family share their dtypes and their options. */
typedef enum reduction_family {
    TOTAL,
    AVERAGE,
    VARIANCE,
    EXTREME,
    POSITION,
    TRUTH,
    COUNT,
} reduction_family;

static const struct reduction_row {
    const char *name;
    ga_reducer reducer;
    reduction_family family;
} reductions[] = {
    [GA_REDUCE_SUM] = {"sum", GA_REDUCER_SUM, TOTAL},
    [GA_REDUCE_PROD] = {"prod", GA_REDUCER_PROD, TOTAL},
    [GA_REDUCE_MEAN] = {"mean", GA_REDUCER_MEAN, AVERAGE},
    [GA_REDUCE_VAR] = {"var", GA_REDUCER_VAR, VARIANCE},
    [GA_REDUCE_STD] = {"std", GA_REDUCER_STD, VARIANCE},
    [GA_REDUCE_MIN] = {"min", GA_REDUCER_MIN, EXTREME},
    [GA_REDUCE_MAX] = {"max", GA_REDUCER_MAX, EXTREME},
    [GA_REDUCE_ARGMIN] = {"argmin", GA_REDUCER_ARGMIN, POSITION},
    [GA_REDUCE_ARGMAX] = {"argmax", GA_REDUCER_ARGMAX, POSITION},
    [GA_REDUCE_ANY] = {"any", GA_REDUCER_MAX, TRUTH},
    [GA_REDUCE_ALL] = {"all", GA_REDUCER_MIN, TRUTH},
    [GA_REDUCE_COUNT_NONZERO] = {"count_nonzero", GA_REDUCER_SUM, COUNT},
};
typedef struct reduction_row reduction_row;

static ga_status check_arguments(ga_reduction op, const ga_array *a, ga_dtype dtype)
{
    GA_TRY(ga_handle_check(a, "a"));
    if ((unsigned)op >= (unsigned)GA_LENGTH(reductions))
        return ga_fail(GA_ERR_ARGUMENT, "%d is not a ga_reduction", (int)op);
    if (dtype == GA_AUTO)
        return GA_OK;

    const reduction_row *row = &reductions[op];
    const bool divides = row->family == AVERAGE || row->family == VARIANCE;
    GA_TRY(ga_dtype_check(dtype));
    if (row->family != TOTAL && !(divides && ga_dtype_is_float(dtype)))
        return ga_fail(GA_ERR_DTYPE, "%s takes %s dtype, but was given %s", row->name,
                       divides ? "a floating" : "no", ga_dtype_name(dtype));
    return ga_casting_check(a->view.dtype, dtype, GA_CASTING_ASSIGNMENT);
}

/* What NumPy works in: the dtype that was asked for, or the family's default. */
static ga_dtype working_dtype(reduction_family family, ga_dtype input, ga_dtype asked)
{
    if (asked != GA_AUTO)
        return asked;
    switch (family) {
    case TOTAL:
        if (ga_dtype_is_float(input))
            return input;
        return ga_dtype_kind(input) == GA_KIND_UNSIGNED ? GA_U64 : GA_I64;
    case AVERAGE:
    case VARIANCE:
        return ga_dtype_is_float(input) ? input : GA_F64;
    case TRUTH:
        return GA_BOOL;
    case COUNT:
        return GA_I64;
    default:
        return input;
    }
}

static ga_dtype result_dtype(reduction_family family, ga_dtype working)
{
    if (family == POSITION)
        return GA_I64;
    return family == VARIANCE ? ga_dtype_part(working) : working;
}

static ga_dtype accumulator_dtype(ga_dtype working)
{
    return working == GA_F16 ? GA_F32 : working;
}

static ga_array *submit_reduction(ga_array *out, const reduction_row *row, const ga_array *a,
                                  const ga_view *input, const ga_reduce_opts *options)
{
    ga_axis_list axes;
    ga_layout kept = input->layout;
    if (ga_axes_resolve(options->axes, kept.rank, ga_every_axis(kept.rank), &axes) != GA_OK)
        return NULL;
    bool over_nothing = false;
    for (int i = 0; i < axes.count; i++) {
        const int axis = axes.axes[i];
        if (kept.shape[axis] == 0 && (row->family == EXTREME || row->family == POSITION))
            return ga_fail_null(GA_ERR_SHAPE, "axis %d of shape %s is empty, so it has no %s", axis,
                                ga_layout_text(&input->layout).text, row->name);
        over_nothing |= kept.shape[axis] == 0;
        kept.shape[axis] = 1;
    }

    const ga_dtype working = working_dtype(row->family, input->dtype, options->dtype);
    ga_node node;
    ga_view value;
    if (over_nothing && row->family == TRUTH) {
        ga_view_filled(&value, GA_BOOL, ga_value_bool(row->reducer == GA_REDUCER_MIN), &kept);
    } else {
        ga_draft(&node, &value, GA_NODE_REDUCE, result_dtype(row->family, working), &kept, input,
                 1);
        node.reduce = (ga_reduce_node){row->reducer, axes.set, accumulator_dtype(working),
                                       options->correction};
    }
    if (!options->keepdims)
        ga_layout_drop_axes(&value.layout, axes.set);
    return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, a);
}

ga_array *ga_reduce(ga_array *out, ga_reduction op, const ga_array *a, const ga_reduce_opts *opts)
{
    GA_ENTER();
    ga_reduce_opts options;
    if (ga_options_read(&options, sizeof options, opts) != GA_OK ||
        check_arguments(op, a, options.dtype) != GA_OK)
        return NULL;
    const reduction_row *row = &reductions[op];
    if (row->family == VARIANCE ? !isfinite(options.correction) : options.correction != 0)
        return ga_fail_null(GA_ERR_ARGUMENT, "%s takes %s correction", row->name,
                            row->family == VARIANCE ? "only a finite" : "no");
    if (row->family != COUNT || a->view.dtype == GA_BOOL)
        return submit_reduction(out, row, a, &a->view, &options);

    ga_array *truths = ga_astype(GA_LAZY, a, GA_BOOL);
    out = truths ? submit_reduction(out, row, a, &truths->view, &options) : NULL;
    ga_free(truths);
    return out;
}

#define DEFINE_REDUCTION(name, op)                                  \
    ga_array *name(ga_array *out, const ga_array *a, ga_ints axes)  \
    {                                                               \
        GA_ENTER();                                                 \
        return ga_reduce(out, op, a, GA_REDUCE_OPTS(.axes = axes)); \
    }

DEFINE_REDUCTION(ga_sum, GA_REDUCE_SUM)
DEFINE_REDUCTION(ga_prod, GA_REDUCE_PROD)
DEFINE_REDUCTION(ga_mean, GA_REDUCE_MEAN)
DEFINE_REDUCTION(ga_var, GA_REDUCE_VAR)
DEFINE_REDUCTION(ga_std, GA_REDUCE_STD)
DEFINE_REDUCTION(ga_min, GA_REDUCE_MIN)
DEFINE_REDUCTION(ga_max, GA_REDUCE_MAX)
DEFINE_REDUCTION(ga_argmin, GA_REDUCE_ARGMIN)
DEFINE_REDUCTION(ga_argmax, GA_REDUCE_ARGMAX)
DEFINE_REDUCTION(ga_any, GA_REDUCE_ANY)
DEFINE_REDUCTION(ga_all, GA_REDUCE_ALL)
DEFINE_REDUCTION(ga_count_nonzero, GA_REDUCE_COUNT_NONZERO)

ga_array *ga_accumulate(ga_array *out, ga_reduction op, const ga_array *a,
                        const ga_accumulate_opts *opts)
{
    GA_ENTER();
    ga_accumulate_opts options;
    if (ga_options_read(&options, sizeof options, opts) != GA_OK ||
        check_arguments(op, a, options.dtype) != GA_OK)
        return NULL;
    const reduction_row *row = &reductions[op];
    if (row->family != TOTAL && row->family != EXTREME)
        return ga_fail_null(GA_ERR_ARGUMENT, "only sum, prod, min and max accumulate, not %s",
                            row->name);

    ga_view input = a->view;
    if (input.layout.rank == 0)
        ga_layout_append(&input.layout, 1, 0);
    int axis;
    if (ga_axis_resolve(options.axis, input.layout.rank, &axis) != GA_OK)
        return NULL;

    const ga_dtype working = working_dtype(row->family, input.dtype, options.dtype);
    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_SCAN, working, &input.layout, &input, 1);
    node.reduce = (ga_reduce_node){row->reducer, GA_AXIS_BIT(axis), accumulator_dtype(working), 0};
    return ga_submit_exact(out, &value, GA_CASTING_SAME_KIND, a);
}

ga_array *ga_cumulative_sum(ga_array *out, const ga_array *a, int axis)
{
    GA_ENTER();
    return ga_accumulate(out, GA_REDUCE_SUM, a, GA_ACCUMULATE_OPTS(.axis = axis));
}

ga_array *ga_cumulative_prod(ga_array *out, const ga_array *a, int axis)
{
    GA_ENTER();
    return ga_accumulate(out, GA_REDUCE_PROD, a, GA_ACCUMULATE_OPTS(.axis = axis));
}
