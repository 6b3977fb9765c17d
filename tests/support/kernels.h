/* Small kernels on buffers of COUNT ints, for the tests of the layers below the arrays. */
#pragma once

#include "dispatch/dispatch.h"
#include "support/support.h"

enum { COUNT = 64, BYTES = COUNT * sizeof(int32_t) };

/* Gets `kernel void probe(parameters) { body }`, in which `i` is the work-item's index. The body
 * and the options are its key. */
ga_status get_probe(ga_queue *queue, const char *parameters, const char *body, const char *options,
                    ga_program **program);
extern const ga_grid probe_grid;

/* Enqueues a probe with the parameters (int *y, const int *x, int n). */
#define MAP_PARAMETERS "global int *y, global const int *x, int n"
#define ADD "y[i] = x[i] + n;"
#define MULTIPLY "y[i] = x[i] * n;"
#define SUBTRACT "y[i] = x[i] - n;"
ga_status run_map(ga_queue *queue, const char *body, ga_buffer *y, ga_buffer *x, int32_t n);

ga_buffer *buffer_of(ga_queue *queue, int32_t value);

/* Whether a read succeeds, and finds only that value. */
bool holds(ga_queue *queue, ga_buffer *buffer, int32_t value);
