/* How a sweep's rows and points are dealt to work-items, in each kernel style. */
#pragma once

#include "engine/blueprint.h"
#include "engine/fft/sweep.h"

enum { GA_FFT_LANES = 8 }; /* rows in a CPU's vector */

typedef struct ga_seating {
    /* Given. */
    const ga_sweep *sweep;
    ga_fft_passes passes;
    int row_axis, point_axis, element_axis;
    bool across[GA_EXPRESSION_COUNT]; /* as memory lies; the style may overrule it */

    /* Chosen. */
    int rows, group; /* a group's rows and work-items */
    int64_t groups;
} ga_seating;

/* Each also adds the expressions, and its own kernel's defines. */
void ga_seat_on_gpu(ga_blueprint *blueprint, ga_seating *seating);
void ga_seat_on_cpu(ga_blueprint *blueprint, ga_seating *seating);
