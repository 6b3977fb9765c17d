#include "engine/codegen/arguments.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "engine/hardware.h"

/* Kernels count a little past their last element before they check. */
static const int64_t narrow_limit = INT32_MAX - (1 << 24);

const ga_stream *ga_builder_stream_at(const ga_kernel_builder *builder, int k)
{
    static const ga_stream fault = {.memory = {GA_MEMORY_FAULT, 0}, .dtype = GA_I64};
    const ga_kernel_stream *stream = &builder->streams[k];
    return stream->index == GA_NONE ? &fault : &stream->stage->streams[stream->index];
}

ga_stage_axes ga_strides_to_know(const ga_kernel_builder *builder, const ga_stream *stream)
{
    ga_stage_axes known = 0;
    for (int axis = 0; axis < builder->stage->rank; axis++) {
        const int64_t most = builder->constant_axes & GA_BIT(axis)      ? narrow_limit
                             : builder->specialised_axes & GA_BIT(axis) ? 1
                                                                        : -1;
        known |= stream->strides[axis] >= 0 && stream->strides[axis] <= most ? GA_BIT(axis) : 0;
    }
    return known;
}

/* The stage's extents, and then the kernel's parameters. */
static int64_t extent_at(const ga_kernel_builder *builder, int k)
{
    return k < builder->stage->rank ? builder->stage->shape[k]
                                    : builder->parameters[k - builder->stage->rank];
}

static bool fits_32_bits(const ga_kernel_builder *builder, const ga_step *step)
{
    bool fits = step->groups <= narrow_limit;
    for (int k = 0; k < builder->stage->rank + builder->parameter_count; k++)
        fits &= extent_at(builder, k) <= narrow_limit;
    for (int k = 0; k < builder->stream_count; k++) {
        const ga_stream *stream = ga_builder_stream_at(builder, k);
        double reach = 0;
        for (int axis = 0; axis < builder->stage->rank; axis++)
            reach += (double)ga_magnitude(stream->strides[axis]) *
                     (double)ga_larger(builder->streams[k].stage->shape[axis] - 1, 1);
        fits &= reach <= (double)narrow_limit;
    }
    return fits;
}

static void put_index(ga_text *block, const ga_kernel_builder *builder, int64_t index)
{
    if (builder->is_wide)
        ga_text_append(block, &index, sizeof index);
    else
        ga_text_append(block, &(int32_t){(int32_t)index}, sizeof(int32_t));
}

static void put_starts(ga_text *block, const ga_kernel_builder *builder)
{
    for (int k = 0; k < builder->stream_count; k++) {
        const ga_stream *stream = ga_builder_stream_at(builder, k);
        int64_t start = stream->offset;
        if (stream->memory.kind != GA_MEMORY_NONE)
            start *= ga_dtype_bytes(stream->dtype);
        if (stream->memory.kind == GA_MEMORY_BOUND)
            start -= ga_bound_buffer_at(builder->planner->bindings, stream->memory.index)->base;
        ga_text_append(block, &start, sizeof start);
    }
}

static ga_status put_scalars(ga_text *block, const ga_kernel_builder *builder, ga_step *step)
{
    step->patches = ga_allocate((size_t)builder->scalar_count, sizeof *step->patches);
    if (!step->patches)
        return GA_ERR_MEMORY;

    uint64_t words[2 * GA_MAX_SCALARS + 1] = {0};
    for (const ga_kernel_scalar *used = builder->scalars;
         used < builder->scalars + builder->scalar_count; used++) {
        if (used->scalar->slot == GA_NONE)
            memcpy(&words[used->word], &used->scalar->constant, (size_t)used->bytes);
        else
            step->patches[step->patch_count++] = (ga_number_patch){
                used->scalar->slot, (int)block->length + 8 * used->word, used->bytes};
    }
    ga_text_append(block, words, (size_t)builder->scalar_words * sizeof *words);
    return GA_OK;
}

/* Granlund and Montgomery: for n < 2^31, n / d is (mul_hi(n, multiplier) + n) >> shift. */
static void put_magic(ga_text *block, const ga_kernel_builder *builder)
{
    const int count = builder->stage->rank + builder->parameter_count;
    uint32_t multipliers[GA_MAX_AXES + GA_MAX_PARAMETERS], shifts[GA_MAX_AXES + GA_MAX_PARAMETERS];
    for (int k = 0; k < count; k++) {
        const uint64_t divisor = (uint64_t)ga_larger(extent_at(builder, k), 1);
        const uint64_t power = (uint64_t)ga_pow2_above((int64_t)divisor);
        multipliers[k] = (uint32_t)(((power - divisor) << 32) / divisor + 1);
        shifts[k] = (uint32_t)__builtin_ctzll(power);
    }
    ga_text_append(block, multipliers, (size_t)count * sizeof *multipliers);
    ga_text_append(block, shifts, (size_t)count * sizeof *shifts);
}

/* A CPU addresses memory best in 64 bits, and only narrows to fit its arguments in the limit. */
static bool prefers_wide(const ga_kernel_builder *builder, int64_t limit)
{
    const int rank = builder->stage->rank;
    const int64_t words = builder->stream_count * (2 + rank) + rank + builder->parameter_count +
                          builder->scalar_words + 1;
    return !ga_builder_is_for_gpu(builder) && words * (int64_t)sizeof(int64_t) <= limit;
}

ga_status ga_pack_arguments(ga_kernel_builder *builder, ga_step *step)
{
    const int64_t limit =
        ga_lesser(builder->planner->traits->max_parameter_bytes, GA_MAX_ARGUMENT_BYTES);
    builder->scalar_words++; /* a scalar is read as two words */
    builder->is_wide = !fits_32_bits(builder, step) || prefers_wide(builder, limit);

    ga_text block = {0};
    put_starts(&block, builder);
    const ga_status status = put_scalars(&block, builder, step);
    for (int k = 0; k < builder->stage->rank + builder->parameter_count; k++)
        put_index(&block, builder, extent_at(builder, k));
    for (int k = 0; k < builder->stream_count; k++)
        for (int axis = 0; axis < builder->stage->rank; axis++)
            if (!ga_builder_knows_stride(builder, k, axis))
                put_index(&block, builder, ga_builder_stream_at(builder, k)->strides[axis]);
    put_index(&block, builder, 0); /* so that the array is never empty */
    if (ga_builder_has_magic(builder))
        put_magic(&block, builder);
    ga_text_append(&block, &(int64_t){0}, block.length % sizeof(int64_t));

    step->arguments = block.bytes;
    step->argument_bytes = block.length;
    GA_TRY(status);
    GA_TRY(block.status);

    const int64_t bytes =
        (int64_t)(block.length + (size_t)builder->stream_count * sizeof(uint64_t));
    if (bytes > limit)
        return ga_fail(GA_ERR_LIMIT,
                       "%d arrays on %d axes that cannot be merged need %d bytes of kernel "
                       "arguments, and the device takes %d",
                       builder->stream_count, builder->stage->rank, (int)bytes, (int)limit);
    return GA_OK;
}
