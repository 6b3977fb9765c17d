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
    uint64_t last_right;      /* the hash of the last output that passed, or 0 */
} ga_answer;

typedef struct ga_answers {
    const ga_entry *entry;
    const ga_operand *outputs; /* all the arguments */
    ga_answer v[GA_MAX_KERNEL_PARAMS];
    char *room; /* for the largest argument */

    /* A hash of the answers and the read-only arguments, never 0. A stored comparison is valid only
     * for the same hash. */
    uint64_t fingerprint;

} ga_answers;

/* Fills zeroed answers for `args`, which are the restored copies, and which a reference callback
 * changes. Free them after a failure too. */
ga_status ga_answers_make(ga_answers *answers, const ga_subject *subject, ga_args args,
                          const ga_tune_opts *opts);

/* Fails if the caller's outputs match the answers before any run. */
ga_status ga_answers_check_unmet(ga_answers *answers, const ga_subject *subject);

/* Judges the outputs as they are now. A failure says if it was not the first run. */
ga_status ga_answers_judge(ga_answers *answers, bool is_first_run);

void ga_answers_free(ga_answers *answers);
