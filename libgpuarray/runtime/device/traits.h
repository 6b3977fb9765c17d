/* What planning knows of a device. Plain data, so that plans can be made with no device. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ga_kernel_style {
    GA_STYLE_GPU, /* many work-items, coalesced accesses, local memory */
    GA_STYLE_CPU, /* one work-item a group, which loops over vectors */
} ga_kernel_style;

/* A setting for each knob of runtime/device/knobs.h. */
typedef uint64_t ga_tuning;
enum { GA_DEFAULT_TUNING = 0 };

typedef struct ga_traits {
    ga_kernel_style style;
    int compute_units;
    int max_group_size;
    int max_parameter_bytes;
    int64_t local_bytes;
    int64_t max_buffer_bytes;
    bool has_fp64;
    bool is_nvidia;   /* takes inline PTX, and static local arrays past `local_bytes` */
    bool groups_wait; /* a started group keeps running, so later ones may wait for it */
    ga_tuning tuning;
} ga_traits;
