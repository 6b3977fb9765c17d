/* Profiles: the time that each kernel and each transfer took, by the device's own clock. To profile
 * a whole program with no change to it, set GPUARRAY_PROFILE to 1, for a table on stderr at exit,
 * or to a path that ends in .json, for a trace as well. */
#pragma once

#include <stdio.h>

#include <gpuarray/error.h>

/* What bounds a profile's memory. Names past the limit share the row "(others)", and a longer name
 * is cut. Rows count all the work, but a trace holds only the latest. */
#define GA_MAX_PROFILE_ROWS 4096
#define GA_MAX_PROFILE_NAME_BYTES 255
#define GA_MAX_PROFILE_SPANS 262144

typedef struct ga_profile ga_profile;

/* Begins to record the work that is enqueued from now on. The queue must be GA_QUEUE_TIMED, and
 * not be recording already. */
GA_API ga_status ga_profile_start(ga_queue *q);

/* Stops recording, waits as ga_queue_finish does, and gives the profile, which the caller frees. It
 * no longer changes, and does not need the queue. NULL on failure; recording has then stopped too.
 */
GA_API ga_profile *ga_profile_stop(ga_queue *q);

/* NULL is fine. */
GA_API void ga_profile_free(ga_profile *profile);

/* The totals of the work that has one name. A built-in kernel's name may change from one version to
 * the next; transfers are "host to device" and "device to host". */
typedef struct ga_profile_row {
    const char *name;
    int64_t count;
    int64_t nanoseconds;
    int64_t bytes; /* read and written */
} ga_profile_row;

/* Rows are sorted by time, the most first, and lent until the profile is freed. Past the last, and
 * for a NULL profile, this gives NULL and records no failure. */
GA_API const ga_profile_row *ga_profile_row_at(const ga_profile *profile, int index);

/* Writes a table, with each row's count, time, GB/s, and share of the time as a bar. */
GA_API ga_status ga_profile_print(const ga_profile *profile, FILE *stream);

/* Writes a file of Chrome's trace JSON, which https://ui.perfetto.dev opens. It replaces a
 * file as ga_save does, so that is always whole. A pipe or a terminal is written to directly. */
GA_API ga_status ga_profile_save_trace(const ga_profile *profile, const char *path);
