/* The forms of output. Each prints a case as soon as it has run, so a crash loses nothing. */
#pragma once

#include "measure.h"

typedef struct setting {
    const rig *on;
    const method *how;
    int64_t input_bytes;
    double copy_rate; /* bytes read and written in a second */
} setting;

typedef struct result {
    const bench_case *of;
    double seconds, roof_seconds;
    double host_bytes; /* that a call adds at its peak; only for a check */
    const char *error; /* NULL, or why there are no times */
} result;

typedef struct report {
    void (*begin)(const setting *run);
    void (*add)(const result *outcome);
    void (*end)(void);
} report;

/* The grid is for cases of the sweep, in their order. */
extern const report table_report, grid_report, json_report;
