/* Runs views: cuts their graph into stages, plans the launches, and caches the plan. The caller
 * has checked its arguments, and every buffer belongs to the queue's context. */
#pragma once

#include <gpuarray/copy.h>

#include "base/text.h"
#include "recipe/node.h"
#include "runtime/queue/queue.h"

typedef struct ga_output {
    const ga_view *out; /* over a buffer, not empty, and with no two elements in one place */
    const ga_view
        *value; /* of out's shape. It is cast to out's dtype, and may overlap any output */
} ga_output;

typedef struct ga_job {
    const ga_output *outputs; /* which do not overlap one another */
    int count;                /* from 1 to GA_MAX_COPIES */

    /* If set, the job scatters into its one output: the value has the shape of these i64 positions
     * instead, and each element goes to that C-order position, or nowhere if it is negative. */
    const ga_view *positions;
    bool last_wins; /* among elements that go to one position. Otherwise any of them may */
} ga_job;

/* The job out[...] = value. */
#define GA_JOB(out, value) (&(const ga_job){.outputs = &(const ga_output){out, value}, .count = 1})

ga_status ga_engine_run(ga_queue *queue, const ga_job *job);

/* Builds what the job needs, and runs nothing. Here and below, an output's buffer may be NULL: an
 * array that is yet to be made. */
ga_status ga_engine_prepare(ga_queue *queue, const ga_job *job);

/* Appends the job's plan, a line for each launch. Builds nothing. */
ga_status ga_engine_describe(ga_queue *queue, const ga_job *job, ga_text *text);

/* The traits that plans are first made for, which may hope for more than the device reports. */
ga_traits ga_engine_traits(const ga_queue *queue);
