/* Elementwise nodes. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "recipe/user_op.h"
#include "reference/arithmetic.h"
#include "reference/run.h"
#include "reference/walk.h"
#include "runtime/queue/faults.h"
#include "runtime/queue/queue.h"

typedef struct mapping {
    const ga_evaluation *job;
    ga_operation operation;
} mapping;

/* ---- Elements ---- */

static ga_status report_fault(const mapping *m, const ga_value *operands, ga_value result)
{
    const ga_op_id id = m->operation.op->id;
    if (m->job->is_lenient)
        return GA_OK;
    if (id == GA_OP_REQUIRE && !result.bits)
        return ga_fail_for_fault((ga_fault)operands[1].bits, (int64_t)operands[2].bits);
    if (id == GA_OP_CHECK_INDEX && result.re < 0)
        return ga_fail(GA_ERR_BOUNDS, "index %.0Lf is out of bounds for an axis of %" PRIu64,
                       operands[0].re, operands[1].bits);
    return GA_OK;
}

static ga_status map_value(const mapping *m, const int64_t *positions, int64_t index)
{
    const ga_evaluation *job = m->job;
    ga_value operands[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < job->node->input_count; i++)
        operands[i] =
            ga_value_at(job->node->map.signature.operands[i], &job->inputs[i], positions[i]);
    const ga_value value = ga_operation_value(&m->operation, operands);
    ga_host_array_set_value(job->result, index, value);
    return report_fault(m, operands, value);
}

static ga_status map_estimate(const mapping *m, const int64_t *positions, int64_t index)
{
    const ga_evaluation *job = m->job;
    const ga_dtype *dtypes = job->node->map.signature.operands;
    const ga_op_id id = m->operation.op->id;
    const bool only_moves = id == GA_OP_CAST || id == GA_OP_WHERE || id == GA_OP_STORED;
    const bool computes = id == GA_OP_CAST ? dtypes[0] != m->operation.dtype : !only_moves;
    ga_estimate operands[GA_MAX_OPERANDS];
    ga_value values[GA_MAX_OPERANDS] = {0};
    for (int i = 0; i < job->node->input_count; i++) {
        operands[i] = ga_estimate_at(dtypes[i], &job->inputs[i], positions[i]);
        values[i] = operands[i].value;
        if (computes)
            ga_estimate_allow_flushing(dtypes[i], &operands[i]);
        if (only_moves && m->operation.repeats[i] > 1)
            operands[i].bound = ga_bound_all_shared(operands[i].bound);
    }
    /* The signs of a computed 0 depend on the method, and they decide its angle. */
    if (id == GA_OP_ANGLE && job->inputs->array.noise && ga_modulus(values[0]) == 0 &&
        ga_estimate_is_exact(operands))
        operands->bound.rounding = DBL_MIN;
    ga_estimate x = id == GA_OP_CAST ? ga_estimate_cast(m->operation.dtype, dtypes[0], operands)
                                     : ga_estimate_map(&m->operation, operands);
    if (computes)
        ga_estimate_allow_flushing(m->operation.dtype, &x);
    GA_TRY(report_fault(m, values, x.value));
    return ga_host_array_set(job->result, index, &x);
}

/* At most GA_RUN_LENGTH elements, from these positions of the inputs. */
static ga_status map_run(const mapping *m, const int64_t *starts, const int64_t *steps,
                         int64_t index, int count)
{
    if (ga_try_arithmetic(m->job, &m->operation, starts, steps, index, count))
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

static int64_t count_repeats(const ga_layout *layout)
{
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        count *= layout->strides[axis] == 0 ? layout->shape[axis] : 1;
    return count;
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

    for (int i = 0; i < node->input_count; i++)
        m.operation.repeats[i] = count_repeats(&node->inputs[i].layout);

    /* However uncertain x is, x * x is not negative. */
    if (id == GA_OP_MULTIPLY && are_one_result(&node->inputs[0], &node->inputs[1]))
        m.operation.op = ga_op_of(GA_OP_SQUARE);
    return m;
}

ga_status ga_evaluate_map(const ga_evaluation *job)
{
    const ga_op *op = job->node->map.op;
    if (op->id == GA_OP_USER && !ga_user_op_of(op)->host)
        return job->is_lenient
                   ? ga_host_array_set_unknown(job->result)
                   : ga_fail(GA_ERR_UNSUPPORTED, "the operation %s has no host function", op->name);

    const mapping m = mapping_of(job);
    const int rank = job->layout.rank, arity = op->arity;
    const int64_t length = rank > 0 ? job->layout.shape[rank - 1] : 1;
    ga_walk walks[GA_MAX_OPERANDS];
    for (int i = 0; i < arity; i++)
        walks[i] = ga_walk_along(&job->inputs[i].layout, ga_every_axis(rank) >> 1);
    for (int64_t index = 0; index < job->result->count; index += length) {
        int64_t starts[GA_MAX_OPERANDS] = {0};
        for (int i = 0; i < arity; i++)
            starts[i] = ga_walk_next(&walks[i]);
        GA_TRY(map_line(&m, starts, index, length));
    }
    return GA_OK;
}
