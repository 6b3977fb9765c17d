/* Making trials: build, run once, verify, and run under the observers. */
#pragma once

#include "tune/answers.h"
#include "tune/copies.h"
#include "tune/cover.h"
#include "tune/watch.h"

/* All that trials share. It points into itself, so it must stay where it is. */
typedef struct ga_bench {
    const ga_tune_opts *opts;
    ga_subject *subject;
    ga_watch watch;
    ga_copies copies;
    ga_answers answers;
    bool is_prepared;
    char cause[GA_MAX_TUNE_TEXT + 1];
} ga_bench;

/* Needs the options, the subject and the watch's observers. It does nothing a second time. */
ga_status ga_bench_prepare(ga_bench *bench, const ga_kernel_desc *desc);

/* A fault of the configuration goes into the trial, which borrows from the bench until the next.
 * Any other is a failure. */
ga_status ga_bench_try(ga_bench *bench, ga_config config, ga_trial *trial);

/* Frees all that it holds, from a zeroed one on. */
void ga_bench_free(ga_bench *bench);
