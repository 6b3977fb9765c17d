/* A direct convolution as its emitter sees it. The names are those of kernels/filter/fir*.cl. */
#pragma once

#include "engine/codegen/phase.h"

enum {
    GA_MAX_TILED_AXES = GA_MAX_FIR_AXES + 1, /* with one of channels */

    /* Each rounding may lose 2^-24 of an f32 sum, so after more of them the error could pass 1e-6.
     */
    GA_PLAIN_ROUNDINGS = 16,
};

typedef struct ga_fir {
    ga_dtype sample_dtype, tap_dtype, dtype;
    int rank, main; /* of the tiled axes, which go from the output's slowest to its fastest */
    int64_t results[GA_MAX_TILED_AXES], samples[GA_MAX_TILED_AXES], taps[GA_MAX_TILED_AXES];
    int64_t offsets[GA_MAX_TILED_AXES], tile_results[GA_MAX_TILED_AXES];

    /* Along the main axis. */
    int64_t up, down, period, advance, phase;
    int64_t most_terms; /* of one result */
} ga_fir;

static inline bool ga_fir_resamples(const ga_fir *fir)
{
    return fir->up > 1 || fir->down > 1;
}

/* The roundings in the addition of one product. */
static inline int ga_fir_roundings(const ga_fir *fir)
{
    return ga_dtype_is_complex(fir->sample_dtype) && ga_dtype_is_complex(fir->tap_dtype) ? 2 : 1;
}

/* The combinations of taps along the axes but the main one. */
static inline int64_t ga_fir_other_taps(const ga_fir *fir)
{
    int64_t count = 1;
    for (int axis = 0; axis < fir->rank; axis++)
        count *= axis == fir->main ? 1 : fir->taps[axis];
    return count;
}

/* Chooses `tile_results` for a GPU, and defines what fir_gpu.cl takes. Returns the group's size. */
int ga_fir_tile_on_gpu(ga_kernel_builder *builder, ga_fir *fir);
