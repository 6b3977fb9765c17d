/* A small kernel to tune, y += 2 * x, whose parameter FAULT plants one. */
#pragma once

#include "support/support.h"

enum { N = 10 };
enum { NO_FAULT, WRITES_NOTHING, MISCOUNTS, DOES_NOT_COMPILE, STRAYS };

typedef struct sample {
    ga_kernel_desc desc;
    ga_array *y, *x, *answer;
    ga_operand operands[3], answers[1];
    ga_args args;
    ga_tune_opts opts; /* all but the parameters; one run, and groups of GROUP */
} sample;

/* The test's one sample, which its suite frees. */
sample *make_sample(ga_queue *queue);
void free_sample(void);
#define SAMPLE_SUITE(name) TestSuite(name, .fini = free_sample)

/* The study of a call that must succeed. */
ga_study *tune_sample(const sample *tuned);

int count_trials(const ga_study *study);
double number_of(const ga_trial *trial, const char *name);

/* Reports "cost", which is |GROUP - 4|, and counts its configurations in `observed`. */
extern const ga_observer coster;
extern int observed;

/* All of a file, valid until the next call. */
char *text_of(const char *path);
void write_text(const char *path, const char *text);
