/* Runs many operations on the device in one kernel, each on operands of its own. */
#pragma once

#include "recipe/op.h"

enum { TRIAL_SIZE = 2048, TRIAL_OPERANDS = 3 };

typedef struct trial {
    const ga_op *op;
    ga_signature signature;
    ga_number operands[TRIAL_OPERANDS][TRIAL_SIZE], results[TRIAL_SIZE];
} trial;

/* Fills in the results. Returns the status of the wait, which reports a bad index. */
ga_status run_trials(ga_queue *queue, trial *trials, int count);

/* Fills a trial's operands with the special values of their dtypes, paired every way, and then with
 * random ones. */
void fill_operands(trial *t);
