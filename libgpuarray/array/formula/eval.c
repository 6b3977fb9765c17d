/* Turns a formula's steps into nodes. */
#include <gpuarray/formula.h>

#include <stdio.h>

#include "array/formula/fold.h"
#include "array/formula/parse.h"
#include "array/ops/elementwise.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/memory.h"
#include "recipe/draft.h"

/* What a step gave. An inner node is wrapped as an array that no user sees. */
typedef struct outcome {
    ga_operand operand;
    ga_array *wrapped;
} outcome;

enum { PLACE_BYTES = 32 };

typedef struct evaluation {
    char *place; /* what messages begin with: any failure of a step thus gives its column */
    ga_formula formula;
    ga_args args;
    const ga_array *arrays[GA_MAX_FORMULA_ARGS];
    outcome *outcomes;
    ga_map_draft draft; /* of the latest operation */
    bool drafted;       /* whether that is the formula's result */
} evaluation;

static ga_status check_arguments(const evaluation *e)
{
    const int count = e->formula.argument_count;
    if (e->args.n != count)
        return ga_fail(GA_ERR_ARGUMENT, "the formula names %d argument%s, and was given %d", count,
                       count == 1 ? "" : "s", e->args.n);
    return count == 0 || e->args.v ? GA_OK : ga_fail(GA_ERR_ARGUMENT, "args.v is NULL");
}

static ga_status keep_draft(const ga_map_draft *draft, outcome *kept)
{
    ga_array *wrapped = ga_allocate(1, sizeof *wrapped);
    ga_node *node = wrapped ? ga_node_new(&draft->node) : NULL;
    if (!node) {
        free(wrapped);
        return ga_last_status();
    }
    ga_view_of_node(&wrapped->view, node);
    *kept = (outcome){ga_operand_array(wrapped), wrapped};
    return GA_OK;
}

static ga_status finish_draft(evaluation *e, int at)
{
    e->drafted = at == e->formula.result;
    return e->drafted ? GA_OK : keep_draft(&e->draft, &e->outcomes[at]);
}

/* As ga_astype, or for a weak number as ga_scalar. */
static ga_status cast(evaluation *e, int at)
{
    const ga_formula_step *step = &e->formula.steps[at];
    const ga_operand *operand = &e->outcomes[step->operands[0]].operand;
    ga_view *input = &e->draft.inputs[0];
    GA_TRY(ga_operand_view(input, operand, step->dtype));
    if (input->dtype == step->dtype) {
        e->outcomes[at].operand =
            ga_array_in(operand) ? *operand : ga_scalar(step->dtype, *operand);
        return GA_OK;
    }
    GA_TRY(ga_casting_check(input->dtype, step->dtype, GA_CASTING_ASSIGNMENT));
    ga_draft_cast(&e->draft.node, &e->draft.result, input, step->dtype);
    return finish_draft(e, at);
}

static ga_status operate(evaluation *e, int at)
{
    const ga_formula_step *step = &e->formula.steps[at];
    ga_operand operands[GA_MAX_STEP_OPERANDS];
    bool all_weak = true, any_float = false;
    int bools = 0;
    for (int i = 0; i < step->op->arity; i++) {
        operands[i] = e->outcomes[step->operands[i]].operand;
        const ga_type type = ga_operand_type(&operands[i]);
        all_weak &= type.weak;
        any_float |= ga_dtype_is_float(type.dtype);
        bools += type.dtype == GA_BOOL;
    }
    if (step->is_compared && bools == 1)
        return ga_fail(GA_ERR_FORMAT, GA_BRACKETS_ADVICE);
    if (step->op->id == GA_OP_BITWISE_XOR && any_float)
        return ga_fail(GA_ERR_DTYPE, "^ is bitwise_xor, which is not defined for floats: write "
                                     "\"**\" for a power");
    if (all_weak)
        return ga_fold(step->op, operands, &e->outcomes[at].operand);
    GA_TRY(ga_draft_operation(&e->draft, step->op, operands));
    return finish_draft(e, at);
}

static ga_status run_steps(evaluation *e)
{
    for (int at = 0; at < e->formula.step_count; at++) {
        const ga_formula_step *step = &e->formula.steps[at];
        snprintf(e->place, PLACE_BYTES, "ga_eval: column %d", step->column);
        if (step->kind == GA_FORMULA_OPERATION) {
            GA_TRY(step->op->id == GA_OP_CAST ? cast(e, at) : operate(e, at));
        } else if (step->kind == GA_FORMULA_NUMBER) {
            e->outcomes[at].operand = step->number;
        } else {
            GA_TRY(ga_operand_check(&e->args.v[at], "the argument"));
            e->outcomes[at].operand = e->args.v[at];
            e->arrays[at] = ga_array_in(&e->args.v[at]);
        }
    }
    snprintf(e->place, PLACE_BYTES, "ga_eval");
    return GA_OK;
}

static ga_array *submit_result(evaluation *e, ga_array *out)
{
    if (!e->drafted) {
        /* A bare argument or number. A weak one takes the output's precision. */
        const ga_operand *result = &e->outcomes[e->formula.result].operand;
        const ga_type types[] = {ga_operand_type(result),
                                 {ga_is_handle(out) ? out->view.dtype : GA_BOOL, false}};
        if (ga_operand_view(&e->draft.result, result, ga_types_promote(types, 2)) != GA_OK)
            return NULL;
    }
    return ga_submit(out, &e->draft.result, GA_CASTING_SAME_KIND, e->arrays, e->args.n);
}

static void release(evaluation *e)
{
    for (int at = 0; e->outcomes && at < e->formula.step_count; at++) {
        if (e->outcomes[at].wrapped)
            ga_view_release(&e->outcomes[at].wrapped->view);
        free(e->outcomes[at].wrapped);
    }
    free(e->outcomes);
    free(e->formula.steps);
}

ga_array *ga_eval(ga_array *out, const char *formula, ga_args args)
{
    char place[PLACE_BYTES] = "ga_eval";
    GA_ENTER_AS(place);
    if (!formula)
        return ga_fail_null(GA_ERR_ARGUMENT, "formula is NULL");
    evaluation e = {.args = args, .place = place};
    if (ga_formula_parse(formula, &e.formula) != GA_OK)
        return NULL;

    ga_array *result = NULL;
    e.outcomes = ga_allocate((size_t)e.formula.step_count, sizeof *e.outcomes);
    if (e.outcomes && check_arguments(&e) == GA_OK && run_steps(&e) == GA_OK)
        result = submit_result(&e, out);
    release(&e);
    return result;
}
