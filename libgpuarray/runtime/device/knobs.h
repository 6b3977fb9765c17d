/* The planner's choices that can be tuned for a device. Each has a few settings, all of which give
 * right results on any device. */
#pragma once

#include "runtime/device/traits.h"

typedef enum ga_knob_id {
    GA_KNOB_GPU_MAP_GROUP,     /* work-items in a group */
    GA_KNOB_GPU_MAP_ACCESSES,  /* widest accesses that a work-item has in flight */
    GA_KNOB_GPU_MAP_LINES,     /* of a stencil, for each work-item */
    GA_KNOB_GPU_TILE_BYTES,    /* of local memory */
    GA_KNOB_GPU_TILE_ITEMS,    /* words that each work-item moves */
    GA_KNOB_GPU_REDUCE_BYTES,  /* that a work-item has in flight */
    GA_KNOB_GPU_REDUCE_GROUPS, /* for each compute unit, where an axis is split */
    GA_KNOB_GPU_FFT_RADIX,     /* the largest that the registers hold with ease */
    GA_KNOB_GPU_FFT_GROUP,     /* work-items in a group of short rows */
    GA_KNOB_CPU_MAP_RUN,       /* elements in the vectorised loop */
    GA_KNOB_CPU_TILE_SIDE,     /* in words */
    GA_KNOB_CPU_REDUCE_RUN,    /* totals along a row */
    GA_KNOB_CPU_FFT_RADIX,
    GA_KNOB_CPU_FFT_BUNDLES, /* vectors of rows that a strided transform takes together */
    GA_KNOBS,
} ga_knob_id;

typedef enum ga_knob_family {
    GA_FAMILY_MAP,
    GA_FAMILY_TILE,
    GA_FAMILY_REDUCE,
    GA_FAMILY_FFT,
    GA_FAMILIES,
} ga_knob_family;

enum { GA_MAX_SETTINGS = 4 };

/* Users' files hold these names and values, so none may be dropped. */
typedef struct ga_knob {
    const char *name;
    ga_kernel_style style;
    ga_knob_family family;
    int values[GA_MAX_SETTINGS]; /* the default, the other settings, and then zeros */
} ga_knob;

extern const ga_knob ga_knobs[GA_KNOBS];

int ga_knob_settings(ga_knob_id id);
int ga_knob_value(ga_tuning tuning, ga_knob_id id);
ga_tuning ga_knob_turned(ga_tuning tuning, ga_knob_id id, int setting);
