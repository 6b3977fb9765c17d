/* Oclgrind as a device. It is loaded on request and beside the loader's platforms, so it is in no
 * list of devices. */
#pragma once

#include "runtime/device/device.h"

/* Loads Oclgrind the first time that it succeeds. */
ga_status ga_emulator_device(const ga_device **device);

/* To be appended to those of any build for it. */
extern const char ga_emulator_build_options[];

/* The file into which one context of Oclgrind's reports races and bad accesses. */
typedef struct ga_emulator_log ga_emulator_log;

/* As clCreateContext, and records no failure. On success `*log` is the context's. */
cl_context ga_emulator_create_context(const ga_device *device, ga_emulator_log **log, cl_int *code);
void ga_emulator_log_free(ga_emulator_log *log);

/* Fails with the first of the reports made since the last check, and drops the others. */
ga_status ga_emulator_check(ga_emulator_log *log);
