/* From a formula's text to a list of steps. Pure: no array or device is involved. */
#pragma once

#include <gpuarray/formula.h>

#include "recipe/op.h"

enum { GA_MAX_STEP_OPERANDS = 3 };

typedef enum ga_formula_step_kind {
    GA_FORMULA_ARGUMENT,
    GA_FORMULA_NUMBER,
    GA_FORMULA_OPERATION
} ga_formula_step_kind;

typedef struct ga_formula_step {
    ga_formula_step_kind kind;
    int column;
    ga_operand number;
    const ga_op *op;
    ga_dtype dtype;                     /* that a GA_OP_CAST gives */
    int operands[GA_MAX_STEP_OPERANDS]; /* earlier steps */
    bool is_compared; /* an &, | or ^ that stands beside a comparison, with no brackets */
} ga_formula_step;

/* The first steps are the arguments, in their order. An operation that is the result is last. */
typedef struct ga_formula {
    ga_formula_step *steps; /* release with free() */
    int step_count, argument_count, result;
} ga_formula;

/* For an &, | or ^ that was meant to join comparisons, and binds more tightly than they do. */
#define GA_BRACKETS_ADVICE \
    "&, | and ^ bind more tightly than comparisons: add brackets, as in \"(i > 1) & (i < 3)\""

/* A failure leaves nothing to free. */
ga_status ga_formula_parse(const char *text, ga_formula *formula);
