/* Lays out a kernel's `arguments`, as kernels/stage/stage.cl declares them. */
#pragma once

#include "engine/codegen/kernel_builder.h"

/* The kernel's stream k. */
const ga_stream *ga_builder_stream_at(const ga_kernel_builder *builder, int k);

/* The axes on whose strides the kernel is to be specialised, in a stream of the current part. */
ga_stage_axes ga_strides_to_know(const ga_kernel_builder *builder, const ga_stream *stream);

/* Such a stride is no argument. */
static inline bool ga_builder_knows_stride(const ga_kernel_builder *builder, int k, int axis)
{
    return builder->streams[k].known_strides & GA_BIT(axis);
}

/* Whether the kernel divides by multiplying. */
static inline bool ga_builder_has_magic(const ga_kernel_builder *builder)
{
    return ga_builder_is_for_gpu(builder) && !builder->is_wide;
}

/* Chooses the kernel's index width, and fills in the step's arguments and patches. */
ga_status ga_pack_arguments(ga_kernel_builder *builder, ga_step *step);
