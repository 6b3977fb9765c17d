/* Times a case and checks its result. */
#pragma once

#include "contender.h"

/* A batch is back-to-back calls and one finish, by the wall clock. The time of a call is the median
 * over the batches. */
enum { MAX_BATCHES = 5, MIN_BATCHES = 3 };
typedef struct method {
    double batch_seconds; /* a batch has as many calls as fill this */
    int batches;          /* 0 to time the first call alone */

    double enough_seconds; /* a slow case stops here, once it has MIN_BATCHES */
} method;

/* Seconds for each call of one batch, on a case that is open, or NaN after recording a failure. */
double time_batch(const contender *who, int calls);

/* Seconds for one call, or NaN after recording a failure, which a wrong result is too. */
double measure(const contender *who, const rig *on, const bench_case *c, const method *how);

/* The most host memory that one call adds to the process, in bytes, or NaN after a failure. */
double measure_host_memory(const contender *who, const rig *on, const bench_case *c);

/* The times of two contenders, which take turns so that any drift meets both. */
enum { TURNS = 5 };
void measure_in_turns(const contender *const who[2], const rig *on, const bench_case *c,
                      const method *how, double seconds[2]);
