/* The inside of a profile. These functions take no lock, call no OpenCL and record no failure, so
 * they may run under a command's lock and at exit. */
#pragma once

#include <gpuarray/profile.h>

enum { GA_PROFILE_NAMED_TRACKS = 256 };

/* What a profile calls a piece of work, and the bytes that it reads and writes. */
typedef struct ga_label {
    const char *name;
    int64_t bytes;
} ga_label;

/* One piece of work. Times are nanoseconds of the host's monotonic clock. */
typedef struct ga_span {
    int64_t start, duration, bytes;
    int track; /* one for each queue */
    int row;
} ga_span;

struct ga_profile {
    int row_count;
    ga_profile_row rows[GA_MAX_PROFILE_ROWS];
    const ga_profile_row *ranking[GA_MAX_PROFILE_ROWS]; /* as of ga_profile_rank */
    int16_t index[2 * GA_MAX_PROFILE_ROWS];             /* a hash table of names: a row plus 1 */

    int64_t span_count; /* all that were ever added; `spans` is a ring of the latest */
    ga_span *spans;
    int64_t missing; /* work that was enqueued, and has not been added */

    int track_count;
    char *devices[GA_PROFILE_NAMED_TRACKS];
};

ga_profile *ga_profile_new(void);
int ga_profile_add_track(ga_profile *profile, const char *device);
void ga_profile_add(ga_profile *profile, int track, ga_label label, int64_t start,
                    int64_t duration);
void ga_profile_rank(ga_profile *profile);
