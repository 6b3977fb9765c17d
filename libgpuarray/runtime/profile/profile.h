/* The inside of a profile. Nothing here locks or calls OpenCL, and only what gives a status
 * records a failure, so the rest may run under a command's lock and at exit. */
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
    int16_t index[2 * GA_MAX_PROFILE_ROWS];             /* a row plus 1, near its name's hash */

    int64_t span_count; /* ever added; each is at its number, modulo GA_MAX_PROFILE_SPANS */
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

/* Each takes a ranked profile, and tells whether all was written. */
bool ga_profile_write_table(const ga_profile *profile, FILE *stream);
bool ga_profile_write_trace(const ga_profile *profile, FILE *stream);

/* Whether ga_profile_save_trace could write there. It leaves any file as it is. */
ga_status ga_check_trace_path(const char *path);
