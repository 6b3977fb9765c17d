/* The file that holds a device's tuning, beside the disk cache:
 *
 *     gpuarray tuned 1
 *     gpu.map.group 512
 *     end
 *
 * A knob that it does not name has its default. */
#pragma once

#include <limits.h>

#include "base/text.h"
#include "runtime/device/device.h"

typedef struct ga_tuned_path {
    char folder[PATH_MAX];
    char name[NAME_MAX + 1]; /* of the device and its driver's version */
} ga_tuned_path;

/* False if the disk cache is off. */
bool ga_find_tuned_path(const ga_device *device, ga_tuned_path *path);

/* Both return the defaults if any part of the file is invalid. */
ga_tuning ga_tuned_load(const ga_device *device);
ga_tuning ga_tuned_parse(const char *text);

void ga_tuned_write(ga_text *text, ga_tuning tuning);
