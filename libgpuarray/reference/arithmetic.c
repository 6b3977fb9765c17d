#include "reference/arithmetic.h"

#include "base/integer.h"
#include "reference/run.h"

static inline double size_at(const ga_run *run, int k)
{
    return sqrt(run->re[k] * run->re[k] + run->im[k] * run->im[k]);
}

static inline double limit_at(const ga_run *run, int k)
{
    return run->noise[k] + run->rounding[k] + run->shared[k];
}

/* Multiplies the bounds of a factor by its slope, which the other factor gives. */
static void scale_bounds(ga_run *run, const ga_run *other, bool counts_its_bound)
{
    const int count = run->count;
    const double counted = counts_its_bound;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        const double slope = size_at(other, k) + counted * limit_at(other, k);
        run->noise[k] *= slope;
        run->rounding[k] *= slope;
        run->shared[k] *= slope;
    }
}

/* Leaves the bound that each result inherits in `a`. */
static void inherit(ga_operation operation, ga_run *a, ga_run *b, bool is_second_exact)
{
    if (operation.op->id == GA_OP_MULTIPLY) {
        scale_bounds(a, b, true);
        if (!is_second_exact)
            scale_bounds(b, a, false);
    }
    for (int k = 0; (!is_second_exact || operation.repeated & 1) && k < a->count; k++)
        ga_run_set_bound(a, k, ga_bound_of_pair(operation, ga_run_bound(a, k), ga_run_bound(b, k)));
}

static void compute(ga_op_id id, ga_run *a, const ga_run *b)
{
    const int count = a->count;
    if (id == GA_OP_MULTIPLY) {
#pragma omp simd
        for (int k = 0; k < count; k++) {
            const double re = a->re[k] * b->re[k] - a->im[k] * b->im[k];
            a->im[k] = a->re[k] * b->im[k] + a->im[k] * b->re[k];
            a->re[k] = re;
        }
        return;
    }
    const double sign = id == GA_OP_SUBTRACT ? -1 : 1;
#pragma omp simd
    for (int k = 0; k < count; k++) {
        a->re[k] += sign * b->re[k];
        a->im[k] += sign * b->im[k];
    }
}

static bool has_subnormal(const ga_run *x)
{
    const int count = x->count;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < count; k++) {
        const double re = fabs(x->re[k]), im = fabs(x->im[k]);
        sum += (re < FLT_MIN ? re : 0) + (im < FLT_MIN ? im : 0);
    }
    return sum > 0;
}

/* False if a value is special, or near overflow. */
static bool add_own_errors(ga_operation operation, ga_run *x)
{
    const int count = x->count;
    const double own = FLT_EPSILON * ga_operation_epsilons(operation.op, operation.dtype == GA_C64);
    const double always_rounds = operation.op->id == GA_OP_MULTIPLY && operation.dtype == GA_C64;
    double unusual = 0;
#pragma omp simd reduction(+ : unusual)
    for (int k = 0; k < count; k++) {
        const double size = size_at(x, k), inherited = limit_at(x, k);
        const double lost = fabs((float)x->re[k] - x->re[k]) + fabs((float)x->im[k] - x->im[k]);
        const double error = own * size + FLT_EPSILON * (size + inherited) + FLT_MIN;
        x->rounding[k] += inherited + lost + always_rounds * size > 0 ? error : 0;
        unusual += size + inherited < FLT_MAX / 2 ? 0.0 : 1.0;
    }
    return unusual == 0;
}

bool ga_try_arithmetic(const ga_evaluation *job, ga_operation operation, const int64_t *starts,
                       const int64_t *steps, int64_t index, int count)
{
    const ga_op_id id = operation.op->id;
    if ((id != GA_OP_ADD && id != GA_OP_SUBTRACT && id != GA_OP_MULTIPLY) ||
        !ga_dtype_is_single(operation.dtype) || job->result->dtype != operation.dtype)
        return false;
    ga_run runs[2];
    for (int i = 0; i < GA_LENGTH(runs); i++) {
        const ga_dtype dtype = job->node->map.signature.operands[i];
        runs[i].count = count;
        if (!ga_run_load(&runs[i], dtype, &job->inputs[i], starts[i], steps[i]) ||
            has_subnormal(&runs[i]))
            return false;
    }
    inherit(operation, &runs[0], &runs[1], !job->inputs[1].array.noise);
    compute(id, &runs[0], &runs[1]);
    if (has_subnormal(&runs[0]) || !add_own_errors(operation, &runs[0]))
        return false;
    ga_run_store(&runs[0], job->result, index, 1);
    return true;
}
