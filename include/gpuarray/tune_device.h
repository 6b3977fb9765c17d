/* Tuning the library's own kernels for a device. This is what `gpuarray tune` runs. */
#pragma once

#include <stdio.h>

#include <gpuarray/device.h>

#define GA_MIN_TUNE_DEVICE_BYTES (1 << 16)
#define GA_MAX_TUNE_DEVICE_BYTES ((int64_t)1 << 33)

typedef struct ga_tune_device_opts {
    size_t struct_size;
    const char *family; /* "map", "tile", "reduce" or "fft"; NULL is all of them */

    /* The size of the arrays that are timed, of which there are three at once. 0 is 64 MiB for a
     * CPU, and otherwise 1 GiB or a sixteenth of the device's memory, whichever is less. */
    int64_t bytes;

    FILE *log; /* unless NULL, gets a line for each trial, and the name of the file */
} ga_tune_device_opts;
#define GA_TUNE_DEVICE_OPTS(...) GA_OPTS_(ga_tune_device_opts, __VA_ARGS__)

/* Tries other tile sizes, work-group sizes and FFT radices, which takes minutes and wants an idle
 * device. A setting is kept if its results are right, some work is faster and none is slower. The
 * winners are stored beside the disk cache, family by family, and serve each queue that is opened
 * from then on for a device of this name and driver. With that cache off it is GA_ERR_IO. */
GA_API ga_status ga_tune_device(const ga_device *device, const ga_tune_device_opts *opts);
