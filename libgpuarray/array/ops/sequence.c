/* Arrays whose elements are functions of their indices. */
#include <gpuarray/array.h>
#include <gpuarray/copy.h>
#include <gpuarray/create.h>
#include <gpuarray/elementwise.h>

#include <float.h>
#include <math.h>

#include "array/operand.h"
#include "array/ops/compose.h"
#include "base/error.h"
#include "layout/shape.h"

/* first + k * step, for `count` values of k from `first_k`, computed in `dtype`. */
typedef struct progression {
    ga_dtype dtype;
    ga_operand first, step;
    int64_t first_k, count;
    double second; /* of ga_arange's reals */
} progression;

static ga_array *terms_of(ga_queue *queue, const progression *terms)
{
    ga_array *k =
        ga_astype(GA_LAZY, ga_counting(queue, terms->first_k, terms->count, 0), terms->dtype);
    return ga_add(GA_LAZY, ga_multiply(GA_LAZY, k, terms->step), terms->first);
}

/* The values, with `term` in place of the one at `index`. */
static ga_array *with_term(ga_queue *queue, ga_array *values, int64_t index, double term)
{
    if (!values)
        return NULL;
    ga_array *there = ga_equal(GA_LAZY, ga_counting(queue, 0, ga_size(values), 0), index);
    return ga_where(GA_LAZY, there, term, values);
}

static ga_status read_number(const ga_operand *operand, const char *what, ga_value *value)
{
    GA_TRY(ga_operand_check(operand, what));
    if (operand->kind == GA_OPERAND_ARRAY || operand->kind == GA_OPERAND_COMPLEX)
        return ga_fail(GA_ERR_ARGUMENT, "%s must be an integer or a real number", what);
    *value = ga_operand_value(operand);
    if (operand->dtype != GA_AUTO)
        *value = ga_value_cast(ga_dtype_part((ga_dtype)operand->dtype), *value);
    return isnan(value->re) ? ga_fail(GA_ERR_ARGUMENT, "%s is not a number", what) : GA_OK;
}

static ga_status read_end(const ga_operand *operand, const char *what, ga_value *value)
{
    GA_TRY(read_number(operand, what, value));
    return isinf(value->re) ? ga_fail(GA_ERR_ARGUMENT, "%s is not finite", what) : GA_OK;
}

/* The arguments of ga_arange. */
typedef struct interval {
    ga_value start, stop, step;
    bool whole; /* all three are integers */
} interval;

static ga_status count_terms(const interval *range, int64_t *count)
{
    if (range->step.re == 0)
        return ga_fail(GA_ERR_ARGUMENT, "step is 0");
    /* Reals are rounded as NumPy rounds them, as that decides whether `stop` is reached. */
    const long double length = range->stop.re - range->start.re;
    const long double steps =
        range->whole ? length / range->step.re : (double)length / (double)range->step.re;
    if (steps > GA_MAX_SIZE)
        return ga_fail(GA_ERR_LIMIT, "the range is past the limit of 2^58 elements");

    /* The start is a term whenever the step leads to `stop`, even if the quotient underflows. */
    const bool has_start = length != 0 && (length > 0) == (range->step.re > 0);
    *count = has_start ? (int64_t)fmaxl(ceill(steps), 1) : 0;
    return GA_OK;
}

/* The terms are computed modulo 2^64, so they must fit the dtype but the step need not. */
static ga_status plan_integers(progression *terms, const interval *range, ga_dtype dtype)
{
    const long double first = truncl(range->start.re);
    const long double second = range->whole
                                   ? first + range->step.re
                                   : trunc((double)range->start.re + (double)range->step.re);
    const long double step = terms->count > 1 ? second - first : 0;
    const long double last = first + (long double)(terms->count - 1) * step;
    const long double low = fminl(first, last), high = fmaxl(first, last);
    terms->dtype = high > INT64_MAX ? GA_U64 : GA_I64;
    const ga_dtype holder = ga_dtype_is_integer(dtype) ? dtype : terms->dtype;
    if (terms->count > 0 && (low < ga_dtype_lowest(holder) || high > ga_dtype_highest(holder)))
        return ga_fail(GA_ERR_DTYPE, "the values from %.0Lf to %.0Lf do not fit %s", first, last,
                       ga_dtype_name(holder));

    const uint64_t first_bits = ga_value_cast(terms->dtype, ga_value_real(first)).bits;
    const uint64_t step_size = ga_value_cast(GA_U64, ga_value_real(fabsl(step))).bits;
    const uint64_t step_bits = step < 0 ? -step_size : step_size;
    const bool is_signed = terms->dtype == GA_I64;
    terms->first = is_signed ? ga_operand_int((int64_t)first_bits) : ga_operand_uint(first_bits);
    terms->step = is_signed ? ga_operand_int((int64_t)step_bits) : ga_operand_uint(step_bits);
    return GA_OK;
}

static ga_status plan_range(progression *terms, const ga_operand numbers[3], ga_dtype *dtype)
{
    interval range;
    GA_TRY(read_end(&numbers[0], "start", &range.start));
    GA_TRY(read_end(&numbers[1], "stop", &range.stop));
    GA_TRY(read_number(&numbers[2], "step", &range.step));
    range.whole = range.start.kind < GA_KIND_REAL && range.stop.kind < GA_KIND_REAL &&
                  range.step.kind < GA_KIND_REAL;
    if (*dtype == GA_AUTO)
        *dtype = range.whole ? GA_I64 : GA_F64;
    GA_TRY(ga_dtype_check(*dtype));
    if (*dtype == GA_BOOL)
        return ga_fail(GA_ERR_DTYPE, "there is no range of bool");
    GA_TRY(count_terms(&range, &terms->count));
    if (range.whole || ga_dtype_is_integer(*dtype))
        return plan_integers(terms, &range, *dtype);

    const double sum = (double)range.start.re + (double)range.step.re;
    const long double first = ga_value_cast(*dtype, range.start).re;
    const long double second = ga_value_cast(*dtype, ga_value_real(sum)).re;
    terms->dtype = ga_dtype_precision(*dtype);
    terms->first = ga_operand_real((double)first);
    terms->second = (double)second;
    terms->step = ga_operand_real(terms->count > 1 ? (double)(second - first) : 0);
    return GA_OK;
}

/* A step may overflow though the first two terms do not, so NumPy sets those itself. */
static ga_array *range_of(ga_queue *queue, const progression *terms)
{
    ga_array *values = terms_of(queue, terms);
    if (!ga_dtype_is_float(terms->dtype) ||
        isfinite(ga_value_cast(terms->dtype, ga_value_real(terms->step.re)).re))
        return values;
    return with_term(queue, with_term(queue, values, 0, terms->first.re), 1, terms->second);
}

ga_array *(ga_arange)(ga_array *out, ga_queue *q, ga_dtype dtype, ga_operand start, ga_operand stop,
                      ga_operand step)
{
    GA_ENTER();
    progression terms = {0};
    if (plan_range(&terms, (ga_operand[]){start, stop, step}, &dtype) != GA_OK ||
        ga_request_check(q, dtype, GA_SHAPE(terms.count)) != GA_OK)
        return NULL;
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, ga_astype(GA_LAZY, range_of(q, &terms), dtype));
}

/* The arguments of ga_linspace. */
typedef struct spacing {
    double start, stop;
    int64_t count;
    int64_t steps; /* from `start` to `stop`: at least 1 */
} spacing;

static double step_of(const spacing *line)
{
    return (line->stop - line->start) / (double)line->steps;
}

/* Whether single precision can hold both ends, and the step without losing digits. */
static bool suits_floats(const spacing *line)
{
    return fabs(line->start) <= FLT_MAX && fabs(line->stop) <= FLT_MAX &&
           (fabs(step_of(line)) >= FLT_MIN || line->start == line->stop);
}

/* To limit rounding in single precision, each term is computed from the nearer end. With only two
 * terms the step is never used, and it may be too large for a float. */
static ga_array *spaced_from_both_ends(ga_queue *queue, const spacing *line)
{
    const ga_operand step = ga_operand_real(line->steps > 1 ? step_of(line) : 0);
    const progression from_start = {GA_F32, ga_operand_real(line->start), step,
                                    .count = line->count};
    const progression from_stop = {GA_F32, ga_operand_real(line->stop), step, -line->steps,
                                   .count = line->count};
    ga_array *early =
        ga_less(GA_LAZY, ga_counting(queue, 0, line->count, 0), (line->steps + 1) / 2);
    return ga_where(GA_LAZY, early, terms_of(queue, &from_start), terms_of(queue, &from_stop));
}

/* NumPy's method. Where the step underflows, it takes fractions of the whole distance. */
static ga_array *spaced_from_start(ga_queue *queue, const spacing *line, ga_dtype precision)
{
    ga_array *k = ga_astype(GA_LAZY, ga_counting(queue, 0, line->count, 0), precision);
    const double step = step_of(line);
    const bool underflows = precision == GA_F64 ? step == 0 : fabs(step) < FLT_MIN;
    ga_array *offsets = underflows
                            ? ga_multiply(GA_LAZY, ga_divide(GA_LAZY, k, (double)line->steps),
                                          line->stop - line->start)
                            : ga_multiply(GA_LAZY, k, step);
    return with_term(queue, ga_add(GA_LAZY, offsets, line->start), line->steps, line->stop);
}

ga_array *ga_linspace(ga_array *out, ga_queue *q, ga_dtype dtype, double start, double stop,
                      int64_t count, bool endpoint)
{
    GA_ENTER();
    if (dtype == GA_AUTO)
        dtype = GA_F64;
    if (ga_request_check(q, dtype, GA_SHAPE(count)) != GA_OK)
        return NULL;
    const ga_dtype widest = ga_widest_real(q);
    const ga_dtype precision = ga_dtype_is_float(dtype) ? ga_dtype_precision(dtype) : widest;
    const spacing line = {start, stop, count, count > 1 ? count - endpoint : 1};

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *values = precision == GA_F32 && suits_floats(&line)
                           ? spaced_from_both_ends(q, &line)
                           : spaced_from_start(q, &line, widest);
    if (ga_dtype_is_integer(dtype))
        values = ga_floor(GA_LAZY, values);
    return ga_compose_end(scope, out, ga_astype(GA_LAZY, values, dtype));
}

ga_array *ga_eye(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t rows, int64_t columns,
                 int64_t offset)
{
    GA_ENTER();
    if (ga_request_check(q, dtype, GA_SHAPE(rows, columns)) != GA_OK)
        return NULL;
    const ga_layout column_less_row = {.rank = 2, .shape = {rows, columns}, .strides = {-1, 1}};
    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *on_diagonal = ga_equal(GA_LAZY, ga_places(q, &column_less_row), offset);
    return ga_compose_end(scope, out, ga_astype(GA_LAZY, on_diagonal, dtype));
}
