/* Formulas. One that is read is steps that use only earlier steps, and any failure to read or work
 * out one points into its text. */
#include "array/formula/parse.h"
#include "fuzz.h"

static void check_column(const char *text)
{
    const char *column = strstr(ga_last_error(), ": column ");
    if (!column) {
        require(strlen(text) > GA_MAX_FORMULA_LENGTH);
        return;
    }
    const size_t place = strtoul(column + strlen(": column "), NULL, 10);
    require(place >= 1 && place <= strlen(text) + 1);
}

static void check_steps(const ga_formula *formula, const char *text)
{
    require(formula->argument_count <= GA_MAX_FORMULA_ARGS);
    require(formula->result >= 0 && formula->result < formula->step_count);
    require(formula->result < formula->argument_count ||
            formula->result == formula->step_count - 1);
    const int length = (int)strlen(text);
    for (int at = 0; at < formula->step_count; at++) {
        const ga_formula_step *step = &formula->steps[at];
        require((step->kind == GA_FORMULA_ARGUMENT) == (at < formula->argument_count));
        require(step->column >= 1 && step->column <= length);
        for (int i = 0; step->kind == GA_FORMULA_OPERATION && i < step->op->arity; i++)
            require(step->operands[i] >= 0 && step->operands[i] < at);
    }
}

/* Weak numbers are folded, and typed ones make nodes. With no array there is no queue, so the call
 * fails at the latest when all its steps are done. */
static void check_evaluated(const char *text, int argument_count)
{
    const ga_operand kinds[] = {
        ga_scalar(GA_F32, 1.5),
        ga_operand_int(INT64_MIN),
        ga_scalar(GA_U8, 200),
        ga_operand_real(-0.5),
        ga_scalar(GA_C64, 2),
        ga_scalar(GA_I64, -1),
        ga_scalar(GA_BOOL, ga_operand_bool(true)),
        ga_operand_complex(0, 1e308),
    };
    ga_operand arguments[GA_MAX_FORMULA_ARGS];
    for (int i = 0; i < argument_count; i++)
        arguments[i] = kinds[i % GA_LENGTH(kinds)];
    require(!was_made(ga_eval(GA_LAZY, text, (ga_args){arguments, argument_count})));
    if (strstr(ga_last_error(), ": column "))
        check_column(text);
}

void fuzz(char *bytes, size_t size)
{
    (void)size;
    ga_formula formula = {0};
    if (!succeeded(ga_formula_parse(bytes, &formula))) {
        require(!formula.steps);
        check_column(bytes);
        return;
    }
    check_steps(&formula, bytes);
    check_evaluated(bytes, formula.argument_count);
    free(formula.steps);
}
