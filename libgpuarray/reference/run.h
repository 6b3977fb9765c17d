/* A few consecutive floats of a line, with their bounds, as arrays of doubles. Transforms and
 * arithmetic work on these, which is many times as fast as one ga_estimate at a time. */
#pragma once

#include "reference/host_array.h"

enum { GA_RUN_LENGTH = 128 };

typedef struct ga_run {
    int count;
    double re[GA_RUN_LENGTH], im[GA_RUN_LENGTH];
    double noise[GA_RUN_LENGTH], rounding[GA_RUN_LENGTH], shared[GA_RUN_LENGTH];
} ga_run;

/* Each takes `run->count` elements, `stride` apart. Loading casts them to a float dtype, and widens
 * any outcomes to bounds: it gives false if there were some. */
bool ga_run_load(ga_run *run, ga_dtype dtype, const ga_host_view *view, int64_t position,
                 int64_t stride);
void ga_run_store(const ga_run *run, ga_host_array *array, int64_t index, int64_t stride);

static inline ga_bound ga_run_bound(const ga_run *run, int k)
{
    return (ga_bound){run->noise[k], run->rounding[k], run->shared[k]};
}

static inline void ga_run_set_bound(ga_run *run, int k, ga_bound bound)
{
    run->noise[k] = bound.noise;
    run->rounding[k] = bound.rounding;
    run->shared[k] = bound.shared;
}
