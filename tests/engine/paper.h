/* Planning on paper: graphs over buffers that do not exist, for devices that are made up. All that
 * these functions make lives until the test ends. */
#pragma once

#include "engine/planner.h"
#include "support/support.h"

/* A large GPU, the least one that OpenCL 1.2 allows, and a CPU. */
enum { PAPER_GPU, PAPER_SMALL_GPU, PAPER_CPU, PAPER_DEVICES };
extern const ga_traits paper_devices[PAPER_DEVICES];

#define FOR_EACH_DEVICE(device)                                                               \
    for (const ga_traits *(device) = paper_devices; (device) < paper_devices + PAPER_DEVICES; \
         (device)++)

/* C-contiguous, in a buffer of its own. */
const ga_view *paper_array(ga_dtype dtype, ga_ints shape);
const ga_view *paper_number(double value, const ga_view *like);

const ga_view *paper_slice(const ga_view *a, const char *format, ...) GA_PRINTF_(2, 3);
const ga_view *paper_permute(const ga_view *a, ga_ints axes);
const ga_view *paper_broadcast(const ga_view *a, const ga_view *like);

const ga_view *paper_add(const ga_view *a, const ga_view *b);
const ga_view *paper_concat(const ga_view *a, const ga_view *b, int axis);

/* The axis stays, with extent 1. */
const ga_view *paper_sum(const ga_view *a, int axis);
const ga_view *paper_scan(const ga_view *a, int axis);

/* Of a complex array, padded to `length`. */
const ga_view *paper_fft(const ga_view *a, int axis, int64_t length);

/* The plan for out[...] = value, where a NULL `out` is a new array. NULL if there is none. */
const ga_plan *paper_plan(const ga_traits *device, const ga_view *out, const ga_view *value);

/* Whether the second job would find the first one's plan in the cache. */
bool paper_shares_plan(const ga_job *first, const ga_job *second);

/* Asserts the kernels that a plan launches, as in "reduce reduce map", and its temporaries. */
#define assert_plan(plan, kernels, temporaries) \
    assert_plan_at(__FILE__, __LINE__, plan, kernels, temporaries)
void assert_plan_at(const char *file, int line, const ga_plan *plan, const char *kernels,
                    int temporaries);
