/* What the outputs should be. Each answer is brought to the host once, however it was given, and is
 * judged there as ga_compare and ga_check judge. */
#pragma once

#include "reference/comparison.h"
#include "reference/interpreter.h"
#include "tune/subject.h"

typedef struct ga_answer {
    const ga_operand *output; /* NULL where an argument has no answer */
    ga_host_array expected;   /* only a recipe's has bounds */
    ga_comparison blank;      /* begun, with no element added */
} ga_answer;

typedef struct ga_answers {
    const ga_entry *entry;
    const ga_operand *outputs; /* all the arguments */
    ga_answer v[GA_MAX_KERNEL_PARAMS];
    char *room; /* for the largest output */
} ga_answers;

/* Fills zeroed answers for `args`, which are the restored copies, and which a reference callback
 * changes. Free them after a failure too. */
ga_status ga_answers_make(ga_answers *answers, const ga_subject *subject, ga_args args,
                          const ga_tune_opts *opts);

/* Judges the outputs as they are now. */
ga_status ga_answers_judge(const ga_answers *answers);

void ga_answers_free(ga_answers *answers);
