/* FFT nodes, in the precision `real`. Every kind is a full forward transform: an inverse conjugates
 * on the way in and out. */
#pragma once

#include "reference/evaluator.h"
#include "reference/fft/bound_fft.h"
#include "reference/fft/dft_template.h"
#include "reference/run.h"

/* One row on its way through. */
typedef struct row {
    const ga_evaluation *job;
    dft *plan;
    number *points;
    int64_t taken;                   /* elements of the input */
    int64_t start, result_start;     /* the positions of its first input and its first result */
    bool has_shared, has_ungathered; /* in this row or an earlier one */
    ga_row_norms norms;
    ga_run run;
} row;

static inline real square_of(real re, real im)
{
    return re * re + im * im;
}

static inline real larger(real a, real b)
{
    return a > b ? a : b;
}

/* Of a run's worth of values that are not negative. It halves them, so that no step waits for the
 * one before. */
static real max_of(real *values, int count)
{
    memset(values + count, 0, (size_t)(GA_RUN_LENGTH - count) * sizeof *values);
    for (int half = GA_RUN_LENGTH / 2; half > 0; half /= 2) {
#pragma omp simd
        for (int k = 0; k < half; k++)
            values[k] = larger(values[k], values[half + k]);
    }
    return values[0];
}

/* Loads the run of inputs that begins at `first`. */
static const ga_run *load_run(row *r, int64_t first)
{
    const ga_node *node = r->job->node;
    const ga_dtype dtype = node->fft.transform == GA_TRANSFORM_REAL_FORWARD
                               ? ga_dtype_part(node->dtype)
                               : ga_dtype_complex(node->dtype);
    const int64_t stride = r->job->inputs->layout.strides[node->fft.axis];
    r->run.count = (int)ga_lesser(r->taken - first, GA_RUN_LENGTH);
    ga_run_load(&r->run, dtype, r->job->inputs, r->start + first * stride, stride);
    for (int k = 0; stride == 0 && r->taken > 1 && k < r->run.count; k++)
        ga_run_set_bound(&r->run, k, ga_bound_all_shared(ga_run_bound(&r->run, k)));
    return &r->run;
}

/* Completes the spectrum of a real signal from its first half. */
static void mirror(number *points, int64_t n)
{
    points[0].im = 0;
    for (int64_t k = 1; 2 * k <= n; k++)
        points[n - k] = number_of(points[k].re, 2 * k == n ? 0 : -points[k].im);
}

static void add_norms(ga_row_norms *norms, const ga_run *run, long double weight)
{
    real sizes = 0, squares = 0, errors = 0, roundings = 0, rounding_sum = 0, shared = 0;
    const int count = run->count;
#pragma omp simd reduction(+ : sizes, squares, errors, roundings, rounding_sum, shared)
    for (int k = 0; k < count; k++) {
        const real error = (real)run->noise[k] + run->rounding[k];
        sizes += (real)fabs(run->re[k]) + fabs(run->im[k]);
        squares += square_of(run->re[k], run->im[k]);
        errors += error * error;
        roundings += (real)run->rounding[k] * run->rounding[k];
        rounding_sum += run->rounding[k];
        shared += (real)run->shared[k] * run->shared[k];
    }
    norms->sizes += weight * sizes;
    norms->squares += weight * squares;
    norms->error_squares += weight * errors;
    norms->rounding_sum += weight * rounding_sum;
    norms->rounding_squares += weight * roundings;
    norms->shared_squares += weight * shared;
    for (int k = 0; shared > 0 && k < count; k++) {
        norms->shared_sum += weight * run->shared[k];
        norms->max_shared = fmaxl(norms->max_shared, run->shared[k]);
    }
}

static void load_row(row *r)
{
    const ga_fft_node *fft = &r->job->node->fft;
    const bool is_mirrored = fft->transform == GA_TRANSFORM_REAL_INVERSE;
    const double sign = ga_transform_is_inverse(fft->transform) ? -1 : 1;
    r->norms = (ga_row_norms){0};
    for (int64_t first = 0; first < r->taken; first += GA_RUN_LENGTH) {
        const ga_run *run = load_run(r, first);
        for (int k = 0; k < run->count; k++)
            r->points[first + k] = number_of(run->re[k], sign * run->im[k]);
        if (r->job->result->noise)
            add_norms(&r->norms, run, is_mirrored ? 2 : 1);
    }
    memset(r->points + r->taken, 0, (size_t)(fft->length - r->taken) * sizeof *r->points);
    if (is_mirrored)
        mirror(r->points, fft->length);
}

static real find_outlier(row *r)
{
    const real ratio =
        (real)(GA_OUTLIER_RATIO * GA_OUTLIER_RATIO * r->norms.error_squares / r->norms.squares);
    real greatest = 0;
    for (int64_t first = 0; first < r->taken; first += GA_RUN_LENGTH) {
        const ga_run *run = load_run(r, first);
        const int count = run->count;
        real outliers[GA_RUN_LENGTH];
#pragma omp simd
        for (int k = 0; k < count; k++) {
            const real error = (real)run->noise[k] + run->rounding[k], square = error * error;
            outliers[k] = square <= ratio * square_of(run->re[k], run->im[k]) ? 0 : square;
        }
        greatest = larger(greatest, max_of(outliers, count));
    }
    return greatest;
}

static real find_peak(const row *r)
{
    real greatest = 0;
    for (int64_t first = 0; first < r->plan->n; first += GA_RUN_LENGTH) {
        const int count = (int)ga_lesser(r->plan->n - first, GA_RUN_LENGTH);
        real squares[GA_RUN_LENGTH];
#pragma omp simd
        for (int k = 0; k < count; k++)
            squares[k] = square_of(r->points[first + k].re, r->points[first + k].im);
        greatest = larger(greatest, max_of(squares, count));
    }
    return greatest;
}

/* Fills the run with the results that begin at bin `first`. */
static void fill_run(row *r, int64_t first, const ga_row_bound *bound)
{
    const ga_fft_node *fft = &r->job->node->fft;
    const real scale = fft->scale;
    const real imaginary_scale = fft->transform == GA_TRANSFORM_REAL_INVERSE ? 0
                                 : fft->transform == GA_TRANSFORM_INVERSE    ? -scale
                                                                             : scale;
    const double floor = (double)bound->floor;
    const real ratio = floor > 0 ? (real)(bound->proportion / bound->floor) : 0;
    const double shared = (double)bound->shared;
    ga_run *run = &r->run;
    const int count = run->count;
    for (int k = 0; k < count; k++) {
        const number x = r->points[place_of(r->plan, first + k)];
        run->re[k] = (double)(scale * x.re);
        run->im[k] = imaginary_scale != 0 ? (double)(imaginary_scale * x.im) : 0;
    }
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const real square = square_of(ratio * run->re[k], ratio * run->im[k]);
        run->noise[k] = floor * sqrtf(1 + (float)(square > 0 ? square : 0));
        run->rounding[k] = 0;
        run->shared[k] = shared;
    }
}

static void store_row(row *r, const ga_row_bound *bound)
{
    const ga_fft_node *fft = &r->job->node->fft;
    const int64_t count = r->job->layout.shape[fft->axis],
                  stride = r->job->layout.strides[fft->axis];
    const bool was_real = fft->transform == GA_TRANSFORM_REAL_FORWARD;

    for (int64_t first = 0; first < count; first += GA_RUN_LENGTH) {
        ga_run *run = &r->run;
        run->count = (int)ga_lesser(count - first, GA_RUN_LENGTH);
        fill_run(r, first, bound);
        if (first == 0) {
            run->noise[0] += (double)bound->bias;
            run->shared[0] = (double)bound->shared_in_bin_0;
        }
        if (was_real && first == 0)
            run->im[0] = 0;
        if (was_real && 2 * (first + run->count - 1) == fft->length)
            run->im[run->count - 1] = 0;
        ga_run_store(run, r->job->result, r->result_start + first * stride, stride);
    }
}

static ga_status leave_row_unknown(const row *r)
{
    const ga_layout *layout = &r->job->layout;
    const int axis = r->job->node->fft.axis;
    for (int64_t k = 0; k < layout->shape[axis]; k++) {
        const int64_t at = r->result_start + k * layout->strides[axis];
        const ga_estimate x =
            ga_estimate_unknown(r->job->result->dtype, ga_host_array_get(r->job->result, at).value);
        GA_TRY(ga_host_array_set(r->job->result, at, &x));
    }
    return GA_OK;
}

/* Any NaN reaches a part of each complex result, but only that of bin 0 reaches every real one. */
static bool has_nan_for_all(const row *r)
{
    const bool is_real = r->job->node->fft.transform == GA_TRANSFORM_REAL_INVERSE;
    return isfinite(r->norms.shared_squares) &&
           (is_real ? isnan(r->points[0].re) : isnan(r->norms.squares));
}

static ga_status transform_row(row *r)
{
    const ga_node *node = r->job->node;
    load_row(r);
    if (r->norms.error_squares > 0)
        r->norms.outlier_square = find_outlier(r);
    const bool has_nan = has_nan_for_all(r);
    transform(r->plan, r->points);

    const bool is_exact = !r->job->result->noise || has_nan;
    ga_row_bound bound = {0};
    r->norms.peak_square = is_exact ? 0 : find_peak(r);
    const bool is_known =
        is_exact || ga_bound_row(node, r->job->result->sharing, &r->norms, &bound);
    if (!is_known)
        bound = (ga_row_bound){0};
    store_row(r, &bound);
    r->has_shared |= !is_known || bound.shared_in_bin_0 > 0;
    r->has_ungathered |= bound.shared > 0 && !bound.has_gathered;
    return is_known ? GA_OK : leave_row_unknown(r);
}

static ga_status evaluate_rows(const ga_evaluation *job)
{
    const ga_fft_node *fft = &job->node->fft;
    const bool is_mirrored = fft->transform == GA_TRANSFORM_REAL_INVERSE;
    row r = {job, .taken = ga_lesser(job->inputs->layout.shape[fft->axis],
                                     is_mirrored ? fft->length / 2 + 1 : fft->length)};
    ga_status status = begin_dft(fft->length, &r.plan, &r.points);

    ga_walk from = ga_walk_along(&job->inputs->layout, ~GA_AXIS_BIT(fft->axis));
    ga_walk to = ga_walk_along(&job->layout, ~GA_AXIS_BIT(fft->axis));
    for (int64_t left = ga_layout_size(&to.layout); status == GA_OK && left > 0; left--) {
        r.start = ga_walk_next(&from);
        r.result_start = ga_walk_next(&to);
        status = transform_row(&r);
    }
    job->result->has_shared = r.has_shared;
    job->result->sharing.offset_axes &= ~GA_AXIS_BIT(fft->axis);
    job->result->sharing.transform = r.has_ungathered ? GA_NO_TRANSFORM : ga_direction_of(fft);
    free(r.points);
    free_dft(r.plan);
    return status;
}
