#include "engine/arguments.h"

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"

/* Kernels count a little past their last element before they check. */
static const int64_t narrow_limit = INT32_MAX - (1 << 24);

/* A CPU addresses memory best in 64 bits, and only narrows to fit many axes in its arguments. */
enum { MOST_WIDE_CPU_AXES = 8 };

const ga_stream *ga_blueprint_stream_at(const ga_blueprint *blueprint, int k)
{
    static const ga_stream fault = {.memory = {GA_MEMORY_FAULT, 0}, .dtype = GA_I64};
    return blueprint->streams[k] == GA_NONE ? &fault
                                            : &blueprint->stage->streams[blueprint->streams[k]];
}

/* The stage's extents, and then the kernel's counts. */
static int64_t extent_at(const ga_blueprint *blueprint, int k)
{
    return k < blueprint->form->rank ? blueprint->stage->shape[k]
                                     : blueprint->counts[k - blueprint->form->rank];
}

static bool fits_32_bits(const ga_blueprint *blueprint, const ga_step *step)
{
    const ga_form *form = blueprint->form;
    bool fits = step->groups <= narrow_limit;
    for (int k = 0; k < form->rank + form->counts; k++)
        fits &= extent_at(blueprint, k) <= narrow_limit;
    for (int k = 0; k < form->stream_count; k++) {
        const ga_stream *stream = ga_blueprint_stream_at(blueprint, k);
        double reach = 0;
        for (int axis = 0; axis < form->rank; axis++)
            reach += (double)ga_magnitude(stream->strides[axis]) *
                     (double)ga_larger(extent_at(blueprint, axis) - 1, 1);
        fits &= reach <= (double)narrow_limit;
    }
    return fits;
}

static void put_index(ga_text *block, const ga_form *form, int64_t index)
{
    if (form->wide)
        ga_text_append(block, &index, sizeof index);
    else
        ga_text_append(block, &(int32_t){(int32_t)index}, sizeof(int32_t));
}

static void put_starts(ga_text *block, const ga_blueprint *blueprint)
{
    for (int k = 0; k < blueprint->form->stream_count; k++) {
        const ga_stream *stream = ga_blueprint_stream_at(blueprint, k);
        int64_t start = stream->offset;
        if (stream->memory.kind != GA_MEMORY_NONE)
            start *= ga_dtype_bytes(stream->dtype);
        if (stream->memory.kind == GA_MEMORY_BOUND)
            start -= ga_bound_buffer_at(blueprint->planner->bindings, stream->memory.index)->base;
        ga_text_append(block, &start, sizeof start);
    }
}

static ga_status put_numbers(ga_text *block, const ga_blueprint *blueprint, ga_step *step)
{
    const ga_stage *stage = blueprint->stage;
    step->patches = ga_allocate((size_t)stage->number_count, sizeof *step->patches);
    if (!step->patches)
        return GA_ERR_MEMORY;

    uint64_t words[2 * GA_MAX_NUMBERS + 1] = {0};
    for (int k = 0; k < stage->number_count; k++) {
        const int word = blueprint->words[k] - 1, bytes = blueprint->number_bytes[k];
        if (word >= 0 && stage->numbers[k].slot == GA_NONE)
            memcpy(&words[word], &stage->numbers[k].constant, (size_t)bytes);
        else if (word >= 0)
            step->patches[step->patch_count++] =
                (ga_number_patch){stage->numbers[k].slot, (int)block->length + 8 * word, bytes};
    }
    ga_text_append(block, words, (size_t)blueprint->form->number_words * sizeof *words);
    return GA_OK;
}

/* Granlund and Montgomery: for n < 2^31, n / d is (mul_hi(n, multiplier) + n) >> shift. */
static void put_magic(ga_text *block, const ga_blueprint *blueprint)
{
    const int count = blueprint->form->rank + blueprint->form->counts;
    uint32_t multipliers[GA_MAX_RANK + GA_MAX_COUNTS], shifts[GA_MAX_RANK + GA_MAX_COUNTS];
    for (int k = 0; k < count; k++) {
        const uint64_t divisor = (uint64_t)ga_larger(extent_at(blueprint, k), 1);
        const uint64_t power = (uint64_t)ga_pow2_above((int64_t)divisor);
        multipliers[k] = (uint32_t)(((power - divisor) << 32) / divisor + 1);
        shifts[k] = (uint32_t)__builtin_ctzll(power);
    }
    ga_text_append(block, multipliers, (size_t)count * sizeof *multipliers);
    ga_text_append(block, shifts, (size_t)count * sizeof *shifts);
}

ga_status ga_pack_arguments(ga_blueprint *blueprint, ga_step *step)
{
    ga_form *form = blueprint->form;
    const bool on_gpu = form->files->style == GA_STYLE_GPU;
    form->wide = !fits_32_bits(blueprint, step) || (!on_gpu && form->rank <= MOST_WIDE_CPU_AXES);
    form->magic = on_gpu && !form->wide;
    form->number_words++; /* a number is read as two words */

    ga_text block = {0};
    put_starts(&block, blueprint);
    const ga_status status = put_numbers(&block, blueprint, step);
    for (int k = 0; k < form->rank + form->counts; k++)
        put_index(&block, form, extent_at(blueprint, k));
    for (int k = 0; k < form->stream_count; k++)
        for (int axis = 0; axis < form->rank; axis++)
            put_index(&block, form, ga_blueprint_stream_at(blueprint, k)->strides[axis]);
    if (form->magic)
        put_magic(&block, blueprint);
    ga_text_append(&block, &(int64_t){0}, block.length % sizeof(int64_t));

    step->arguments = block.bytes;
    step->argument_bytes = block.length;
    GA_TRY(status);
    GA_TRY(block.status);

    const int64_t bytes = (int64_t)(block.length + (size_t)form->stream_count * sizeof(uint64_t));
    const int64_t limit =
        ga_lesser(blueprint->planner->traits->max_parameter_bytes, GA_MAX_ARGUMENT_BYTES);
    if (bytes > limit)
        return ga_fail(GA_ERR_LIMIT,
                       "%d arrays on %d axes that cannot be merged need %d bytes of kernel "
                       "arguments, and the device takes %d",
                       form->stream_count, form->rank, (int)bytes, (int)limit);
    return GA_OK;
}
