/* Whoever does a case's work: gpuarray, a peer, or bare OpenCL calls. */
#pragma once

#include <gpuarray/opencl.h>

#include "case.h"

/* The device under test. */
typedef struct rig {
    ga_queue *queue;
    const char *name;
    bool is_cpu;
    int compute_units;
    cl_command_queue commands;
    cl_context context;
    cl_device_id device;
} rig;

/* Opens the device that `filter` picks, or records a failure. Free its queue afterwards. */
bool rig_open(rig *on, const char *filter);

/* A contender has one case open at a time, and keeps its state to itself. Its functions return
 * false after recording a failure. */
typedef struct contender {
    const char *name;
    bool (*accepts)(const rig *on, const bench_case *c);
    bool (*open)(const rig *on, const bench_case *c); /* makes the operands and any plan */
    bool (*call)(void);                               /* starts the work, and need not wait */
    bool (*finish)(void);
    bool (*poison)(void); /* fills z with NaN, or with INTEGER_POISON */
    bool (*read)(void *elements, int64_t first, int64_t count); /* of z, in C order */
    void (*close)(void);                                        /* also after a failed open */
} contender;

/* What this executable times. Each peer has an executable of its own. */
extern const contender subject;

/* The driver's copy, transfers and launch. */
extern const contender bare;
