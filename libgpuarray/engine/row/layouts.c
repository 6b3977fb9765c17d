#include "engine/row/layouts.h"

#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"

static ga_row_layout layout_of(ga_layout_kind kind, int axis, int line_axis, int64_t capacity,
                               int run)
{
    return (ga_row_layout){(int)kind, axis,     line_axis, (int)ga_lesser(capacity, 1 << 24),
                           run,       .step = 1};
}

ga_row_layout ga_per_row_layout(void)
{
    return layout_of(GA_LAYOUT_PLAIN, GA_NONE, GA_NONE, 1, 1);
}

/* ---- Transforms ---- */

static int last_radix(const ga_fft_passes *passes)
{
    return passes->radices[ga_fft_pass_count(passes) - 1];
}

/* One side of an FFT. */
static ga_row_layout fft_layout(const ga_row_program *program, const ga_core *fft, int value,
                                ga_stage_axes axis)
{
    const ga_stage *stage = program->stage;
    const bool are_samples = !ga_dtype_is_complex(ga_stage_dtype(stage, value));
    ga_row_layout layout =
        layout_of(GA_LAYOUT_FFT, ga_first_axis(axis),
                  ga_first_axis(fft->outer & ga_line_axes(stage)), fft->length, 1);
    layout.transform = ga_find_transform(program, fft);
    if (fft->takes_twins) {
        layout.capacity = are_samples ? layout.capacity : layout.capacity / 2 + 1;
    } else if (are_samples) {
        layout.capacity *= 2;
        layout.splits_pairs = program->sweep != NULL;
        layout.run = layout.splits_pairs ? 1 : 2;
    } else {
        layout.has_nyquist = ga_core_is_real(stage, fft);
        layout.capacity += layout.has_nyquist;
    }
    return layout;
}

/* The passes can run in either order, except for Bluestein's, which run in both. */
ga_row_layout ga_fft_input_layout(const ga_row_program *program, const ga_core *fft, int radix)
{
    ga_row_layout layout =
        fft_layout(program, fft, ga_core_operand(program->stage, fft, 0), fft->inputs);
    const ga_fft_passes *passes = &program->transforms[layout.transform].passes;
    const bool mirrors = passes->size == passes->length && radix == last_radix(passes);
    layout.radix = mirrors ? radix : passes->radices[0];
    return layout;
}

ga_row_layout ga_fft_output_layout(const ga_row_program *program, const ga_core *fft,
                                   const ga_row_layout *input)
{
    ga_row_layout layout = fft_layout(program, fft, fft->value, fft->outputs);
    const ga_fft_passes *passes = &program->transforms[layout.transform].passes;
    const bool turns = program->traits->style == GA_STYLE_GPU && passes->size == passes->length &&
                       input->radix == passes->radices[0];
    layout.radix = turns ? last_radix(passes) : passes->radices[0];
    return layout;
}

/* ---- Other work ---- */

/* Capacities are few, so that rows of many lengths share a kernel. */
static ga_row_layout plain_layout(const ga_row_program *program, int axis)
{
    const int64_t extent = program->stage->shape[axis];
    if (program->traits->style == GA_STYLE_CPU)
        return layout_of(GA_LAYOUT_PLAIN, axis, GA_NONE, ga_pow2_above(extent), 1);
    const int run = program->plain_run;
    const int64_t granule = ga_larger(run, ga_pow2_above(ga_divide_up(extent, program->items)) / 4);
    return layout_of(GA_LAYOUT_PLAIN, axis, GA_NONE,
                     ga_round_up(extent, ga_larger(granule * program->items, 1)), run);
}

bool ga_layout_has_twins(const ga_row_program *program, const ga_row_layout *layout)
{
    return program->traits->style == GA_STYLE_GPU && layout->kind == GA_LAYOUT_FFT &&
           program->transforms[layout->transform].passes.rows > 1;
}

ga_row_layout ga_layout_by_rows(const ga_row_program *program, const ga_row_layout *layout)
{
    return ga_layout_has_twins(program, layout) && !program->is_plane
               ? plain_layout(program, layout->axis)
               : *layout;
}

static ga_row_layout flat_plane(const ga_row_program *program, ga_stage_axes domain, int stream)
{
    const ga_stage *stage = program->stage;
    const int first = ga_first_axis(domain), second = ga_first_axis(domain & (domain - 1));
    const bool swaps = ga_stream_is_strided(stage, stream, second, first);
    const int axis = swaps ? first : second;
    return layout_of(GA_LAYOUT_FLAT, axis, swaps ? second : first, stage->shape[axis], 1);
}

ga_row_layout ga_default_layout(const ga_row_program *program, ga_stage_axes domain, int stream)
{
    const ga_stage *stage = program->stage;
    if (!domain)
        return ga_per_row_layout();
    if (program->is_plane)
        return flat_plane(program, domain, stream);
    for (int side = 0; side < 2; side++) {
        for (const ga_core *fft = stage->cores; fft < stage->cores + stage->core_count; fft++) {
            if (fft->kind != GA_DO_FFT || (side ? fft->outputs : fft->inputs) != domain)
                continue;
            const ga_row_layout input = ga_fft_input_layout(program, fft, 0);
            return side ? ga_fft_output_layout(program, fft, &input) : input;
        }
    }
    return plain_layout(program, ga_first_axis(domain));
}

/* The elements of a run must stay neighbours. On a CPU every phase has long runs. */
bool ga_shuffled_layout(const ga_row_program *program, const ga_core *shuffle,
                        const ga_row_layout *source, ga_row_layout *shuffled)
{
    const bool has_runs = source->run > 1 || program->traits->style == GA_STYLE_CPU;
    if (!shuffle->outputs || shuffle->step == 0 || (has_runs && shuffle->step != 1) ||
        (shuffle->wraps && (shuffle->first | shuffle->length) % source->run != 0))
        return false;
    *shuffled = *source;
    shuffled->axis = ga_first_axis(shuffle->outputs);
    shuffled->first = shuffle->first;
    shuffled->step = shuffle->step;
    shuffled->wraps = shuffle->wraps;
    return true;
}

bool ga_coalescing_layout(const ga_row_program *program, const ga_row_layout *layout, int stream,
                          ga_row_layout *flat)
{
    const ga_stage *stage = program->stage;
    if (program->traits->style == GA_STYLE_CPU || layout->kind != GA_LAYOUT_FFT ||
        stream == GA_NONE || stage->roles[layout->axis] == GA_ROLE_ELEMENT ||
        ga_stream_is_strided(stage, stream, layout->axis, layout->line_axis))
        return false;
    const int items = ga_layout_items(program, layout);
    if (!program->is_plane) {
        *flat = layout_of(GA_LAYOUT_FLAT, layout->axis, GA_NONE, layout->capacity, layout->run);
        const ga_row_transform *transform = &program->transforms[layout->transform];
        const ga_fft_passes *passes = &transform->passes;
        if (!stage->streams[stream].is_written)
            return ga_fft_loads_flat(passes);
        if (passes->items == 1)
            return layout->capacity > 2 * layout->run + layout->has_nyquist;
        return !ga_layout_is_masked(program, layout) &&
               ga_fft_stores_flat(passes, program->complex_dtype, transform->has_pairs);
    }
    *flat = flat_plane(program, GA_BIT(layout->axis) | GA_BIT(layout->line_axis), stream);
    return items * layout->run * ga_dtype_bytes(stage->streams[stream].dtype) <
           GA_GPU_LINE_BYTES / 2;
}

bool ga_stacked_layout(const ga_row_program *program, const ga_row_layout *layout, int value,
                       ga_row_layout *stacked)
{
    const ga_stage *stage = program->stage;
    const uint64_t behind = ga_stage_cores_behind(stage, value);
    const ga_core *serial = &stage->cores[behind ? __builtin_ctzll(behind) : 0];
    if (program->traits->style == GA_STYLE_CPU || program->is_plane || program->sweep ||
        program->fold.cores || ga_rows_together(program) > 1 || !ga_is_pow2((int64_t)behind) ||
        !ga_core_is_serial(stage, serial) || layout->has_nyquist ||
        layout->capacity < 2 * GA_WARP * layout->run)
        return false;
    const int term = ga_core_operand(stage, serial, 0), row_axis = ga_row_axis(stage);
    const int stream = ga_stage_main_stream(stage, ga_stage_streams_of(stage, GA_NONE, term));
    if (stream == GA_NONE || ga_stage_cores_behind(stage, term))
        return false;
    const int64_t *strides = stage->streams[stream].strides;
    *stacked = layout_of(GA_LAYOUT_STACKED, layout->axis, GA_NONE, layout->capacity, layout->run);
    return strides[row_axis] > 0 && strides[row_axis] == strides[ga_first_axis(serial->inputs)] &&
           !ga_stream_is_strided(stage, stream, layout->axis, GA_NONE);
}

bool ga_layout_is_masked(const ga_row_program *program, const ga_row_layout *layout)
{
    const ga_stage *stage = program->stage;
    if (layout->axis == GA_NONE)
        return false;
    const bool is_swept = stage->roles[layout->axis] == GA_ROLE_ELEMENT;
    return ga_layout_is_moved(layout) ||
           stage->shape[layout->axis] < (is_swept ? program->sweep->elements : layout->capacity);
}

/* ---- A GPU's work-items ---- */

int ga_layout_items(const ga_row_program *program, const ga_row_layout *layout)
{
    const ga_fft_passes *passes = &program->transforms[layout->transform].passes;
    return layout->kind == GA_LAYOUT_FFT ? passes->items / passes->rows : program->items;
}

int ga_layout_lines(const ga_row_program *program, const ga_row_layout *layout)
{
    if (!program->is_plane)
        return program->rows;
    return layout->kind == GA_LAYOUT_FLAT ? (int)program->stage->shape[layout->line_axis]
                                          : program->items / ga_layout_items(program, layout);
}

int ga_layout_slots(const ga_row_program *program, const ga_row_layout *layout)
{
    const ga_fft_passes *passes = &program->transforms[layout->transform].passes;
    if (layout->kind == GA_LAYOUT_FFT)
        return passes->points * (passes->rows + layout->splits_pairs) + layout->has_nyquist;
    if (layout->kind == GA_LAYOUT_STACKED)
        return program->rows * (int)ga_divide_up(layout->capacity / layout->run, program->group);
    const int64_t lines =
        layout->line_axis == GA_NONE ? 1 : program->stage->shape[layout->line_axis];
    return (int)ga_lesser(ga_divide_up(lines * (layout->capacity / layout->run), program->items),
                          1 << 24);
}

int64_t ga_element_bytes(const ga_row_program *program, const ga_row_array *array)
{
    if (array->states_of == GA_NONE || program->fold.is_plain)
        return ga_value_bytes(array->dtype);
    return ga_reducer_state_bytes(&program->stage->cores[array->states_of]);
}
