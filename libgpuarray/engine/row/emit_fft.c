/* Writes the transforms of a row kernel, as instances of the templates in kernels/fft/. */
#include "base/error.h"
#include "engine/fft/table.h"
#include "engine/row/writer.h"
#include "kernels/embedded.h"

static ga_fft_table table_of(const ga_row_program *program, const ga_row_transform *transform)
{
    return (ga_fft_table){transform->passes, program->complex_dtype, program->traits->style,
                          transform->has_pairs};
}

ga_status ga_add_fft_tables(ga_plan *plan, ga_row_program *program)
{
    for (int k = 0; k < program->transform_count; k++) {
        const ga_fft_table table = table_of(program, &program->transforms[k]);
        ga_memory memory;
        GA_TRY(ga_plan_add_table(plan, &table, &memory));
        program->transforms[k].table = ga_stage_add_stream(program->stage, memory, table.dtype);
    }
    return GA_OK;
}

void ga_write_butterflies(writer *w)
{
    int64_t radices = 0, points = 0, size = 0;
    bool has_twins = false;
    for (int part = 0; part < w->chain->count; part++) {
        const ga_row_program *program = w->chain->programs[part];
        for (int k = 0; k < program->transform_count; k++) {
            const ga_fft_passes *passes = &program->transforms[k].passes;
            for (int pass = 0; pass < GA_MAX_PASSES; pass++)
                radices |= (int64_t)1 << passes->radices[pass];
            points = ga_larger(points, w->on_gpu ? passes->points : passes->radices[0]);
            size = ga_larger(size, passes->size);
            has_twins |= passes->rows > 1;
        }
    }
    define(w, "MOST_SIZE", size);
    if (size == 0)
        return;
    w->builder.dtypes |= GA_DTYPE_BIT(w->program->complex_dtype);
    define(w, "DOUBLE_POINTS", w->program->complex_dtype == GA_C128);
    define(w, "VECTORS", !w->on_gpu);
    define(w, "RADICES", radices);
    define(w, "MOST_POINTS", points);
    ga_builder_include(&w->builder, ga_cl_fft_roots);
    ga_builder_include(&w->builder, ga_cl_fft_butterflies);
    ga_builder_include_styled(&w->builder, ga_cl_fft_shared_gpu, ga_cl_fft_shared_cpu);
    if (has_twins)
        ga_builder_include(&w->builder, ga_cl_fft_twins);
}

/* A kernel's build takes time for each copy of the passes. A call costs up to a tenth of their time
 * where the compiler could have shared the twiddles or dropped Bluestein's zeros, so two such
 * copies stay inline. The transforms must be alike, as their work-items' places are constants of
 * the copy. */
static bool shares_passes(const ga_row_program *program, const ga_statement *fft)
{
    const ga_fft_passes *passes = &program->transforms->passes;
    int copies = 0;
    for (const ga_statement *other = program->statements;
         other < program->statements + program->statement_count; other++) {
        if (other->kind != GA_ROW_FFT)
            continue;
        if (other->strided != fft->strided || other->strided_input != fft->strided ||
            other->layout.transform != 0 || other->pitch != fft->pitch)
            return false;
        copies += passes->size > passes->length ? 2 : 1;
    }
    const bool is_heavy =
        passes->points * ga_dtype_bytes(program->complex_dtype) > GA_FFT_LIGHT_ITEM_BYTES;
    const bool is_long = copies > 2 || ga_fft_pass_count(passes) > 3;
    const bool two_gain = program->transforms->has_pairs
                              ? !is_heavy && is_long
                              : is_heavy && passes->size == passes->length;
    return copies >= (two_gain ? 2 : 4);
}

static void use_transform(writer *w, const ga_statement *fft)
{
    static const char *const names[][GA_MAX_PASSES] = {
        {"RADIX0", "RADIX1", "RADIX2", "RADIX3", "RADIX4", "RADIX5"},
        {"MIRROR0", "MIRROR1", "MIRROR2", "MIRROR3", "MIRROR4", "MIRROR5"},
    };
    if (w->transform == fft->layout.transform && w->pitch == fft->pitch)
        return;
    w->transform = fft->layout.transform;
    w->pitch = fft->pitch;
    const ga_row_transform *transform = &w->program->transforms[w->transform];
    const ga_fft_passes *passes = &transform->passes;
    const int count = ga_fft_pass_count(passes);
    define(w, "TRANSFORM", w->transform_count++);
    for (int k = 0; k < GA_MAX_PASSES; k++) {
        define(w, names[0][k], passes->radices[k]);
        define(w, names[1][k], k < count ? passes->radices[count - 1 - k] : 1);
    }
    define(w, "LENGTH", passes->length);
    define(w, "SIZE", passes->size);
    define(w, "POINTS", w->on_gpu ? passes->points : passes->radices[0]);
    if (w->on_gpu) {
        define(w, "ITEMS", passes->items);
        define(w, "PITCH", fft->pitch);
        define(w, "SHARES_PASSES", shares_passes(w->program, fft));
        define(w, "SHARED_STRIDED", fft->strided);
    }

    const ga_fft_table table = table_of(w->program, transform);
    const ga_fft_table_parts parts = ga_fft_table_layout(&table);
    ga_builder_reads(&w->builder, "TABLE_STREAM", transform->table);
    define(w, "MIRRORED_AT", parts.mirrored);
    define(w, "CHIRP_AT", parts.chirp);
    define(w, "FILTER_AT", parts.filter);
    define(w, "REAL_WEIGHTS_AT", parts.real_weights);
    ga_builder_include_styled(&w->builder, ga_cl_fft_passes_gpu, ga_cl_fft_passes_cpu);
}

/* What a sweep of a long transform adds to its FFT. */
static void define_sweep(writer *w, const ga_statement *statement)
{
    static const ga_sweep none;
    const ga_sweep *sweep = w->program->sweep ? w->program->sweep : &none;
    const bool is_inverse =
        ga_transform_is_inverse(w->stage->cores[statement->subject].node->fft.transform);
    define(w, "TWIDDLES_IN", sweep->whole_length && sweep->twiddles_input);
    define(w, "TWIDDLES_OUT", sweep->whole_length && !sweep->twiddles_input);
    define(w, "MIRRORS_IN", sweep->real_length && is_inverse);
    define(w, "MIRRORS_OUT", sweep->real_length && !is_inverse);
    if (sweep->real_length)
        ga_builder_reads(&w->builder, "FREQUENCY_STREAM", sweep->element_stream);
    if (!sweep->whole_length)
        return;
    define(w, "WHOLE_LENGTH", sweep->whole_length);
    ga_builder_reads(&w->builder, "COLUMN_STREAM", sweep->column_stream);
    ga_builder_include_styled(&w->builder, ga_cl_fft_twiddles_gpu, ga_cl_fft_twiddles_cpu);
}

void ga_write_fft(writer *w, const ga_statement *statement)
{
    const ga_row_array *input = &w->program->arrays[statement->inputs[0]];
    const ga_fft_passes *passes = &w->program->transforms[input->layout.transform].passes;
    const bool takes_samples = !ga_dtype_is_complex(input->dtype);
    const bool gives_samples =
        !ga_dtype_is_complex(w->program->arrays[statement->outputs[0]].dtype);
    use_transform(w, statement);
    define_sweep(w, statement);
    define(w, "R2C", takes_samples);
    define(w, "C2R", gives_samples);
    if (w->on_gpu) {
        define(w, "RADIX_IN", input->layout.radix);
        define(w, "RADIX_OUT", statement->layout.radix);
        define(w, "STRIDED_IN", statement->strided_input);
        define(w, "STRIDED_OUT", statement->strided);
    }
    if (passes->rows > 1) {
        define(w, "TWIN_NORMS", GA_TWIN_NORMS);
        ga_builder_include_styled(&w->builder, ga_cl_fft_twins_gpu, ga_cl_fft_twins_cpu);
    } else {
        ga_builder_include_styled(&w->builder, ga_cl_fft_fft_gpu, ga_cl_fft_fft_cpu);
    }
    w->has_unfenced_reads &= ga_fft_pass_count(passes) == 1;
}
