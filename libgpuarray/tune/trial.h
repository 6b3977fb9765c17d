/* Making trials: build, run once, and run under the observers. Every run is verified. */
#pragma once

#include "tune/answers.h"
#include "tune/cover.h"
#include "tune/observer_set.h"
#include "tune/trial_args.h"

/* All that trials share. It points into itself, so it must stay where it is. */
typedef struct ga_bench {
    const ga_tune_opts *opts;
    ga_subject *subject;
    ga_observer_set observers;
    ga_trial_args arguments;
    ga_answers answers;
    bool has_answers, is_prepared;
    char cause[GA_MAX_TUNE_TEXT + 1];
} ga_bench;

/* Both need the options, the subject and the observers. Calling one again does nothing. The
 * first copies the arguments and makes the answers. The second does all that trials need. */
ga_status ga_bench_take_answers(ga_bench *bench);
ga_status ga_bench_prepare(ga_bench *bench, const ga_kernel_desc *desc);

/* How far a trial goes. Only a whole one has metrics, and needs more than the answers. */
typedef enum ga_trial_depth { GA_TRIAL_BUILD, GA_TRIAL_ONE_RUN, GA_TRIAL_WHOLE } ga_trial_depth;

/* A failure that the configuration caused is stored in the trial, and any other is returned. The
 * trial borrows from the bench until the next trial. */
ga_status ga_bench_try(ga_bench *bench, ga_config config, ga_trial_depth depth, ga_trial *trial);

/* Frees what the bench holds. It may be zeroed, or only partly set up. */
void ga_bench_free(ga_bench *bench);
