/* Elementwise nodes. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "recipe/user_op.h"
#include "reference/bound_map.h"
#include "reference/evaluator.h"
#include "reference/run.h"
#include "reference/walk.h"
#include "runtime/queue.h"

typedef struct mapping {
    const ga_evaluation *job;
    ga_operation operation;
    double single_error; /* of arithmetic in single precision, over its result; else 0 */
} mapping;

/* ---- Sums and products in single precision: most of a large recipe, and so kept apart ---- */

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
static void inherit(const mapping *m, ga_run *a, ga_run *b)
{
    const bool is_second_exact = !m->job->inputs[1].array.noise;
    if (m->operation.op->id == GA_OP_MULTIPLY) {
        scale_bounds(a, b, true);
        if (!is_second_exact)
            scale_bounds(b, a, false);
    }
    for (int k = 0; (!is_second_exact || m->operation.repeated & 1) && k < a->count; k++)
        ga_run_set_bound(a, k,
                         ga_bound_of_pair(m->operation, ga_run_bound(a, k), ga_run_bound(b, k)));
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

/* As ga_estimate_map would. False if a value is special, or near a limit. */
static bool add_own_errors(const mapping *m, ga_run *x)
{
    const int count = x->count;
    const double own = m->single_error;
    const double always_rounds =
        m->operation.op->id == GA_OP_MULTIPLY && m->operation.dtype == GA_C64;
    double unusual = 0;
#pragma omp simd reduction(+ : unusual)
    for (int k = 0; k < count; k++) {
        const double size = size_at(x, k), inherited = limit_at(x, k);
        const double lost = fabs((float)x->re[k] - x->re[k]) + fabs((float)x->im[k] - x->im[k]);
        const double error = own * size + FLT_EPSILON * (size + inherited) + FLT_MIN;
        x->rounding[k] += inherited + lost + always_rounds * size > 0 ? error : 0;
        unusual += (size > 2 * FLT_MIN ? 0 : size) + (size + inherited < FLT_MAX / 2 ? 0.0 : 1.0);
    }
    return unusual == 0;
}

static bool try_singles(const mapping *m, const int64_t *starts, const int64_t *steps,
                        int64_t index, int count)
{
    const ga_evaluation *job = m->job;
    ga_run runs[2];
    for (int i = 0; i < GA_LENGTH(runs); i++) {
        const ga_dtype dtype = job->node->map.signature.operands[i];
        runs[i].count = count;
        if (!ga_run_load(&runs[i], dtype, &job->inputs[i], starts[i], steps[i]))
            return false;
    }
    inherit(m, &runs[0], &runs[1]);
    compute(m->operation.op->id, &runs[0], &runs[1]);
    if (!add_own_errors(m, &runs[0]))
        return false;
    ga_run_store(&runs[0], job->result, index, 1);
    return true;
}

/* ---- Any operation ---- */

static ga_status check_index(const mapping *m, const ga_value *operands, ga_value position)
{
    if (m->operation.op->id != GA_OP_CHECK_INDEX || position.re >= 0 || m->job->is_lenient)
        return GA_OK;
    if (operands[1].bits == 0)
        return ga_fail_unweighted();
    return ga_fail(GA_ERR_BOUNDS, "index %.0Lf is out of bounds for an axis of %" PRIu64,
                   operands[0].re, operands[1].bits);
}

static ga_status map_value(const mapping *m, const int64_t *positions, int64_t index)
{
    const ga_evaluation *job = m->job;
    ga_value operands[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < job->node->input_count; i++)
        operands[i] =
            ga_value_at(job->node->map.signature.operands[i], &job->inputs[i], positions[i]);
    const ga_value value = ga_operation_value(m->operation, operands);
    ga_host_array_set_value(job->result, index, value);
    return check_index(m, operands, value);
}

static ga_status map_estimate(const mapping *m, const int64_t *positions, int64_t index)
{
    const ga_evaluation *job = m->job;
    const ga_dtype *dtypes = job->node->map.signature.operands;
    ga_estimate operands[GA_MAX_OPERANDS];
    ga_value values[GA_MAX_OPERANDS];
    for (int i = 0; i < job->node->input_count; i++) {
        operands[i] = ga_estimate_at(dtypes[i], &job->inputs[i], positions[i]);
        values[i] = operands[i].value;
    }
    /* The signs of a computed 0 depend on the method, and they decide its angle. */
    if (m->operation.op->id == GA_OP_ANGLE && job->inputs->array.noise &&
        ga_modulus(values[0]) == 0 && ga_estimate_is_exact(operands))
        operands->bound.rounding = DBL_MIN;
    const ga_estimate x = m->operation.op->id == GA_OP_CAST
                              ? ga_estimate_cast(m->operation.dtype, dtypes[0], operands)
                              : ga_estimate_map(m->operation, operands);
    GA_TRY(check_index(m, values, x.value));
    return ga_host_array_set(job->result, index, &x);
}

/* At most GA_RUN_LENGTH elements, from these positions of the inputs. */
static ga_status map_run(const mapping *m, const int64_t *starts, const int64_t *steps,
                         int64_t index, int count)
{
    if (m->single_error > 0 && try_singles(m, starts, steps, index, count))
        return GA_OK;
    for (int k = 0; k < count; k++) {
        int64_t positions[GA_MAX_OPERANDS] = {0};
        for (int i = 0; i < m->job->node->input_count; i++)
            positions[i] = starts[i] + k * steps[i];
        GA_TRY((m->job->result->noise ? map_estimate : map_value)(m, positions, index + k));
    }
    return GA_OK;
}

/* A line along the last axis. */
static ga_status map_line(const mapping *m, int64_t *starts, int64_t index, int64_t length)
{
    const ga_evaluation *job = m->job;
    int64_t steps[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < job->node->input_count && job->layout.rank > 0; i++)
        steps[i] = job->inputs[i].layout.strides[job->layout.rank - 1];
    for (int64_t done = 0; done < length; done += GA_RUN_LENGTH) {
        GA_TRY(
            map_run(m, starts, steps, index + done, (int)ga_lesser(length - done, GA_RUN_LENGTH)));
        for (int i = 0; i < job->node->input_count; i++)
            starts[i] += GA_RUN_LENGTH * steps[i];
    }
    return GA_OK;
}

/* ---- The node ---- */

static bool is_repeated(const ga_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] > 1 && layout->strides[axis] == 0)
            return true;
    return false;
}

static bool are_one_result(const ga_view *a, const ga_view *b)
{
    return a->source == GA_SOURCE_NODE && b->source == GA_SOURCE_NODE && a->node == b->node &&
           a->dtype == b->dtype && a->layout.offset == b->layout.offset &&
           memcmp(a->layout.strides, b->layout.strides,
                  (size_t)a->layout.rank * sizeof *a->layout.strides) == 0;
}

static mapping mapping_of(const ga_evaluation *job)
{
    const ga_node *node = job->node;
    mapping m = {job, .operation = {node->map.op, .dtype = node->dtype}};
    const ga_op_id id = node->map.op->id;
    const bool adds = id == GA_OP_ADD || id == GA_OP_SUBTRACT;
    for (int i = 0; i < node->input_count; i++)
        m.operation.repeated |= (unsigned)is_repeated(&node->inputs[i].layout) << i;

    /* However uncertain x is, x * x is not negative. */
    if (id == GA_OP_MULTIPLY && are_one_result(&node->inputs[0], &node->inputs[1]))
        m.operation.op = ga_op_of(GA_OP_SQUARE);
    else if ((adds || id == GA_OP_MULTIPLY) && ga_dtype_is_single(node->dtype) &&
             job->result->dtype == node->dtype)
        m.single_error = FLT_EPSILON * ga_operation_epsilons(node->map.op, node->dtype == GA_C64);
    return m;
}

static ga_status leave_unknown(const ga_evaluation *job)
{
    const ga_estimate x = ga_estimate_unknown(job->result->dtype, ga_value_real(0));
    for (int64_t index = 0; index < job->result->count; index++)
        GA_TRY(ga_host_array_set(job->result, index, &x));
    return GA_OK;
}

ga_status ga_evaluate_map(const ga_evaluation *job)
{
    const ga_op *op = job->node->map.op;
    if (op->id == GA_OP_USER && !ga_user_op_of(op)->host)
        return job->is_lenient
                   ? leave_unknown(job)
                   : ga_fail(GA_ERR_UNSUPPORTED, "the operation %s has no host function", op->name);

    const mapping m = mapping_of(job);
    const int rank = job->layout.rank;
    const int64_t length = rank > 0 ? job->layout.shape[rank - 1] : 1;
    ga_walk walks[GA_MAX_OPERANDS];
    for (int i = 0; i < op->arity; i++)
        walks[i] = ga_walk_along(&job->inputs[i].layout, ga_every_axis(rank) >> 1);
    for (int64_t index = 0; index < job->result->count; index += length) {
        int64_t starts[GA_MAX_OPERANDS] = {0};
        for (int i = 0; i < op->arity; i++)
            starts[i] = ga_walk_next(&walks[i]);
        GA_TRY(map_line(&m, starts, index, length));
    }
    return GA_OK;
}
