/* Lays out a kernel's `arguments`, as kernels/stage/stage.cl declares them. */
#pragma once

#include "engine/codegen/kernel_builder.h"

/* The kernel's stream k. */
const ga_stream *ga_builder_stream_at(const ga_kernel_builder *builder, int k);

/* Whether the kernel is specialised on a stride, which then is no argument. */
bool ga_builder_knows_stride(const ga_kernel_builder *builder, int k, int axis);

/* Whether the kernel divides by multiplying. */
static inline bool ga_builder_has_magic(const ga_kernel_builder *builder)
{
    return ga_builder_is_for_gpu(builder) && !builder->is_wide;
}

/* Chooses the kernel's index width, and fills in the step's arguments and patches. */
ga_status ga_pack_arguments(ga_kernel_builder *builder, ga_step *step);
