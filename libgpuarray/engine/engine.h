/* Runs views: cuts their graph into stages, plans the launches, and caches the plan. The caller
 * has checked its arguments, and every buffer belongs to the queue's context. */
#pragma once

#include "base/text.h"
#include "recipe/node.h"
#include "runtime/queue/queue.h"

typedef struct ga_job {
    const ga_view *out;   /* over a buffer, with no two elements in one place */
    const ga_view *value; /* of out's shape. It is cast to out's dtype, and may overlap out */

    /* If set, the job scatters: `value` has the shape of these i64 positions instead, and each
     * element goes to that C-order position of `out`, or nowhere if the position is negative. */
    const ga_view *positions;
    bool keep_greatest; /* scatter into i32 with an atomic maximum, so that repeats have a winner */
} ga_job;

ga_status ga_engine_run(ga_queue *queue, const ga_job *job);

/* Builds what the job needs, and runs nothing. Here and below, out->buffer may be NULL: an array
 * that is yet to be made. */
ga_status ga_engine_prepare(ga_queue *queue, const ga_job *job);

/* Appends the job's plan, a line for each launch. Builds nothing. */
ga_status ga_engine_describe(ga_queue *queue, const ga_job *job, ga_text *text);

/* The traits that plans are first made for, which may hope for more than the device reports. */
ga_traits ga_engine_traits(const ga_queue *queue);
