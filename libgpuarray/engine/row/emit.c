/* Writes a row program's kernel. Each statement is an instance of a template in kernels/row/ or
 * kernels/fft/, for the layout that was instantiated last. The kernel's body calls them in turn. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/fft/table.h"

#include "engine/reduce/reducer.h"
#include "engine/row/geometry_gpu.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

typedef struct writer {
    ga_kernel_builder builder;
    const ga_row_program *program;
    const ga_stage *stage;
    bool on_gpu;
    ga_text body;

    /* The latest instances. */
    int layout_count, transform_count, transform, pitch;
    ga_row_layout layout;
    bool strided;

    int first_elements[GA_MAX_STATEMENTS]; /* the parameters of their layouts, once they have one */
    bool has_unfenced_reads; /* of memory that the kernel writes, since the last barrier */
} writer;

static void define(writer *w, const char *name, int64_t value)
{
    ga_builder_define(&w->builder, name, value);
}

static int axis_with(const ga_stage *stage, ga_role role)
{
    return ga_first_axis(ga_stage_axes_with(stage, role));
}

static bool is_swept(const writer *w, const ga_row_layout *layout)
{
    return layout->axis != GA_NONE && w->stage->roles[layout->axis] == GA_ROLE_ELEMENT;
}

/* ---- Layouts and transforms ---- */

static void define_gpu_layout(writer *w, const ga_row_layout *layout, bool strided)
{
    const ga_row_program *program = w->program;
    const bool is_fft = layout->kind == GA_LAYOUT_FFT,
               masked = ga_layout_is_masked(program, layout);
    const int items = ga_layout_items(program, layout), lines = ga_layout_lines(program, layout);
    const int slots = ga_layout_slots(program, layout), runs = layout->capacity / layout->run;
    const bool lines_masked =
        layout->line_axis != GA_NONE && w->stage->shape[layout->line_axis] < lines;
    const int64_t held =
        (int64_t)slots * items / (layout->kind == GA_LAYOUT_FLAT && program->is_plane ? lines : 1);
    define(w, "FLAT", layout->kind == GA_LAYOUT_FLAT);
    define(w, "STACKED", layout->kind == GA_LAYOUT_STACKED);
    define(w, "STRIDED", strided);
    define(w, "LINE_ITEMS", items);
    define(w, "LINES", lines);
    define(w, "LINE_AXIS", layout->line_axis);
    define(w, "LINES_MASKED", lines_masked);
    define(w, "SLOTS", slots);
    define(w, "HAS_NYQUIST", layout->has_nyquist);
    define(w, "LINE_RUNS", runs - layout->has_nyquist);
    define(w, "SLOT_RADIX", is_fft ? layout->radix : 1);
    define(w, "SLOT_SIZE", is_fft ? program->transforms[layout->transform].passes.size : runs);
    define(w, "RAGGED",
           masked && (w->stage->shape[layout->axis] | layout->first) % layout->run != 0);
    define(w, "DENSE",
           !masked && !lines_masked && held == runs &&
               (layout->kind != GA_LAYOUT_FLAT || slots * items % lines == 0));
}

/* Each moved layout has one parameter, however often it is used. */
static void define_first_element(writer *w, const ga_row_layout *layout)
{
    int first_user = 0;
    while (!ga_layouts_equal(&w->program->statements[first_user].layout, layout))
        first_user++;
    int *parameter = &w->first_elements[first_user];
    if (*parameter)
        define(w, "FIRST_ELEMENT", *parameter);
    else
        *parameter = ga_builder_parameter(&w->builder, "FIRST_ELEMENT", layout->first);
}

static void use_layout(writer *w, const ga_row_layout *layout, bool strided)
{
    strided &= w->on_gpu;
    if (w->layout_count > 0 && ga_layouts_equal(&w->layout, layout) && w->strided == strided)
        return;
    w->layout = *layout;
    w->strided = strided;
    define(w, "LAYOUT", w->layout_count++);
    define(w, "AXIS", layout->axis);
    define(w, "CAPACITY", layout->capacity);
    define(w, "LAYOUT_RUN", layout->run);
    define(w, "MASKED", ga_layout_is_masked(w->program, layout));
    define(w, "MOVED", ga_layout_is_moved(layout));
    define(w, "ELEMENT_STEP", layout->step);
    define(w, "WRAPS", layout->wraps);
    if (ga_layout_is_moved(layout))
        define_first_element(w, layout);
    ga_builder_reads(&w->builder, "ELEMENT_STREAM",
                     is_swept(w, layout) ? w->program->sweep->element_stream : GA_NONE);
    if (w->on_gpu)
        define_gpu_layout(w, layout, strided);
    else
        define(w, "FITTED",
               layout->kind == GA_LAYOUT_PLAIN && layout->axis != GA_NONE &&
                   (!ga_layout_is_moved(layout) || layout->wraps));
    ga_builder_include_styled(&w->builder, ga_cl_row_layout_gpu, ga_cl_row_layout_cpu);
}

static ga_fft_table table_of(const ga_row_program *program, const ga_row_transform *transform)
{
    return (ga_fft_table){transform->passes, program->complex_dtype, program->traits->style,
                          transform->is_real};
}

static void use_transform(writer *w, int index, int pitch)
{
    static const char *const names[][GA_MAX_PASSES] = {
        {"RADIX0", "RADIX1", "RADIX2", "RADIX3", "RADIX4", "RADIX5"},
        {"MIRROR0", "MIRROR1", "MIRROR2", "MIRROR3", "MIRROR4", "MIRROR5"},
    };
    if (w->transform_count > 0 && w->transform == index && w->pitch == pitch)
        return;
    const ga_row_transform *transform = &w->program->transforms[w->transform = index];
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
        define(w, "PITCH", w->pitch = pitch);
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

/* ---- Statements ---- */

static bool is_per_row(const writer *w, int array)
{
    return w->program->arrays[array].layout.axis == GA_NONE;
}

static void use_reducer(writer *w, const ga_statement *statement, bool plain)
{
    const ga_core *core = &w->stage->cores[statement->subject];
    ga_reducer_instantiate(&w->builder, core, (int)(statement - w->program->statements), plain);
    define(w, "HAS_POSITIONS", w->stage->instructions[core->value].operand_count > 1);
}

/* On a CPU, a run along the rows is a block that is transposed at a time. It is left interleaved if
 * it is only copied. */
static void choose_cpu_run(const writer *w, const ga_statement *statement, ga_phase *phase)
{
    enum { BLOCK_POINTS = 64, LONE_RUN = 256, LANES = 8 };
    const ga_row_layout *layout = &statement->layout;
    const int lanes = w->program->lanes, value = statement->values[0];
    const bool computes =
        statement->value_count > 1 || w->stage->instructions[value].kind == GA_DO_CALL;
    phase->run = statement->strided
                     ? w->program->rows
                     : (int)ga_lesser(ga_round_up(layout->capacity, LANES),
                                      lanes == 1 ? LONE_RUN : BLOCK_POINTS * layout->run);
    phase->axis = statement->strided    ? ga_row_axis(w->stage)
                  : is_swept(w, layout) ? axis_with(w->stage, GA_ROLE_POINT)
                                        : layout->axis;
    phase->planar_inputs = lanes > 1 && layout->axis != GA_NONE && (statement->strided || computes);
    phase->planar_outputs = phase->planar_inputs && statement->kind == GA_ROW_KEEP;
}

static bool reads_written_memory(const ga_stage *stage, const ga_statement *phase)
{
    for (int k = 0; k < stage->stream_count; k++)
        for (int store = 0; store < stage->store_count && phase->streams & GA_BIT(k); store++)
            if (ga_memory_equal(stage->streams[k].memory,
                                stage->streams[stage->stores[store].stream].memory) &&
                (phase->kind != GA_ROW_STORE || k != stage->stores[phase->subject].stream))
                return true;
    return false;
}

static void write_phase(writer *w, const ga_statement *statement)
{
    char name[16];
    snprintf(name, sizeof name, "phase_%d", (int)(statement - w->program->statements));
    const ga_row_layout *layout = &statement->layout;
    ga_phase phase = {name,
                      "PHASE",
                      layout->run,
                      (int)ga_larger(layout->axis, 0),
                      statement->input_count,
                      .output_count = statement->value_count};
    for (int k = 0; k < statement->input_count; k++) {
        phase.inputs[k] = statement->input_values[k];
        phase.per_row |= is_per_row(w, statement->inputs[k]) ? GA_BIT(k) : 0;
    }
    for (int k = 0; k < statement->value_count; k++)
        phase.outputs[k] = statement->values[k];
    if (!w->on_gpu)
        choose_cpu_run(w, statement, &phase);

    use_layout(w, layout, statement->strided);
    ga_builder_phase(&w->builder, &phase);
    w->has_unfenced_reads |= reads_written_memory(w->stage, statement);
    define(w, "PHASE_KIND", statement->kind);
    define(w, "PADS", statement->pads);
    if (w->on_gpu) {
        define(w, "FENCES", w->has_unfenced_reads);
    } else {
        define(w, "ACROSS", statement->strided);
        define(w, "PLANAR_INPUTS", phase.planar_inputs);
        define(w, "PLANAR_OUTPUTS", phase.planar_outputs);
    }

    if (statement->kind == GA_ROW_STORE) {
        ga_builder_writer(&w->builder, statement->subject, phase.run, phase.axis);
    } else if (statement->kind == GA_ROW_SERIAL) {
        use_reducer(w, statement, true);
        const ga_core *serial = &w->stage->cores[statement->subject];
        if (layout->kind == GA_LAYOUT_STACKED) {
            define(w, "SERIAL_TERMS", serial->length);
            w->builder.constant_axes |= serial->inputs | GA_BIT(ga_row_axis(w->stage));
        }
        define(w, "SERIAL_AXIS", ga_first_axis(serial->inputs));
    } else if (statement->kind == GA_ROW_FOLD) {
        use_reducer(w, statement, w->program->fold.is_plain);
    }
    ga_builder_include_styled(&w->builder, ga_cl_row_phase_gpu, ga_cl_row_phase_cpu);
}

static void write_finish(writer *w, const ga_statement *statement)
{
    const ga_fold *fold = &w->program->fold;
    use_layout(w, &statement->layout, statement->strided);
    define(w, "REDUCER_ID", w->program->arrays[statement->inputs[0]].born);
    ga_builder_writes(&w->builder, "STATES_STREAM",
                      fold->is_partial ? fold->states[statement->subject] : GA_NONE);
    ga_builder_include_styled(&w->builder, ga_cl_row_finish_gpu, ga_cl_row_finish_cpu);
}

static void write_fft(writer *w, const ga_statement *statement)
{
    const ga_row_layout *input = &w->program->arrays[statement->inputs[0]].layout;
    const ga_fft_passes *passes = &w->program->transforms[input->transform].passes;
    const ga_sweep *sweep = w->program->sweep;
    const bool twiddles = sweep && sweep->whole_length;
    use_transform(w, input->transform, statement->pitch);
    define(w, "PAIRS_IN", input->run == 2);
    define(w, "PAIRS_OUT", statement->layout.run == 2);
    define(w, "C2R", input->has_nyquist);
    define(w, "R2C", statement->layout.has_nyquist);
    define(w, "TWIDDLES_IN", twiddles && sweep->twiddles_input);
    define(w, "TWIDDLES_OUT", twiddles && !sweep->twiddles_input);
    if (twiddles) {
        define(w, "WHOLE_LENGTH", sweep->whole_length);
        ga_builder_reads(&w->builder, "COLUMN_STREAM", sweep->column_stream);
    }
    if (w->on_gpu) {
        define(w, "RADIX_IN", input->radix);
        define(w, "RADIX_OUT", statement->layout.radix);
        define(w, "STRIDED_IN", statement->strided_input);
        define(w, "STRIDED_OUT", statement->strided);
    }
    ga_builder_include_styled(&w->builder, ga_cl_fft_fft_gpu, ga_cl_fft_fft_cpu);
    w->has_unfenced_reads &= ga_fft_pass_count(passes) == 1;
}

static void write_exchange(writer *w, const ga_statement *statement)
{
    const ga_row_array *input = &w->program->arrays[statement->inputs[0]];
    const bool is_indexed = statement->input_count > 1;
    ga_builder_define_dtype(&w->builder, "MOVED_DTYPE", input->dtype);
    define(w, "INDEXED", is_indexed);
    if (w->on_gpu) {
        define(w, "EXCHANGE_PITCH", statement->pitch);
        define(w, "EXCHANGE_LINES", ga_exchange_lines(w->program, &input->layout));
        define(w, "TRANSPOSES", ga_exchange_transposes(w->program, statement));
        use_layout(w, &input->layout, statement->strided_input);
        ga_builder_include(&w->builder, ga_cl_row_spill_gpu);
    }
    use_layout(w, &statement->layout, statement->strided);
    ga_builder_include_styled(&w->builder, ga_cl_row_exchange_gpu, ga_cl_row_exchange_cpu);
    w->has_unfenced_reads = false;
}

static void write_reduce(writer *w, const ga_statement *statement)
{
    use_layout(w, &statement->layout, statement->strided);
    use_reducer(w, statement, false);

    ga_builder_include_styled(&w->builder, ga_cl_row_reduce_gpu, ga_cl_row_reduce_cpu);
}

static void write_scan(writer *w, const ga_statement *statement)
{
    use_layout(w, &statement->layout, statement->strided);
    use_reducer(w, statement, false);
    define(w, "STRETCH", GA_SCAN_STRETCH);
    define(w, "FOLLOWS_SPLITS", false);
    if (w->on_gpu)
        define(w, "SCAN_LEAVES", ga_scan_leaves(w->program, &statement->layout));
    ga_builder_include(&w->builder, ga_cl_scan_partials);
    ga_builder_include_styled(&w->builder, ga_cl_row_scan_gpu, ga_cl_row_scan_cpu);
}

static const struct {
    const char *name;
    void (*write)(writer *, const ga_statement *);
} statement_kinds[] = {
    [GA_ROW_KEEP] = {"compute", write_phase},         [GA_ROW_STORE] = {"store", write_phase},
    [GA_ROW_SERIAL] = {"serial", write_phase},        [GA_ROW_FOLD] = {"fold", write_phase},
    [GA_ROW_FINISH] = {"finish_fold", write_finish},  [GA_ROW_FFT] = {"fft", write_fft},
    [GA_ROW_REDUCE] = {"reduce", write_reduce},       [GA_ROW_SCAN] = {"scan", write_scan},
    [GA_ROW_EXCHANGE] = {"exchange", write_exchange},
};

/* ---- The body ---- */

static void declare_array(writer *w, int index)
{
    const ga_row_program *program = w->program;
    const ga_row_array *array = &program->arrays[index];
    const int64_t count = w->on_gpu ? ga_layout_slots(program, &array->layout) * array->layout.run
                                    : array->layout.capacity * program->rows;
    if (array->states_of != GA_NONE)
        ga_text_format(&w->body, "    HOLD_STATES(%d, a%d, %" PRId64 ");\n", array->born, index,
                       count);
    else if (w->on_gpu || is_per_row(w, index))
        ga_text_format(&w->body, "    %s a%d[%" PRId64 "];\n", ga_device_name_of(array->dtype),
                       index, count);
    else
        ga_text_format(&w->body, "    IN_CELL(%s, a%d, %d);\n", ga_device_name_of(array->dtype),
                       index, array->cell);
}

static void write_statement(writer *w, int index)
{
    const ga_statement *statement = &w->program->statements[index];
    const char *name = statement_kinds[statement->kind].name;
    ga_text_format(&w->builder.body.text, "#undef STATEMENT\n#define STATEMENT %s_%d\n", name,
                   index);
    define(w, "STATEMENT_ID", index);
    statement_kinds[statement->kind].write(w, statement);

    /* A phase takes the arrays that have one value for each row after the others. */
    ga_text_format(&w->body, "    %s%s_%d(s, at", index < w->program->loop_end ? "    " : "", name,
                   index);
    for (int round = 0; round < 2; round++)
        for (int k = 0; k < statement->input_count; k++)
            if (is_per_row(w, statement->inputs[k]) == round)
                ga_text_format(&w->body, ", a%d", statement->inputs[k]);
    for (int k = 0; k < statement->output_count; k++)
        ga_text_format(&w->body, ", a%d", statement->outputs[k]);
    ga_text_add(&w->body, ");\n");
}

static void write_body(writer *w)
{
    const ga_row_program *program = w->program;
    ga_text_format(&w->body, "STAGE_KERNEL(%s)\n{\n    OPEN_STAGE(s);\n    OPEN_ROWS(at);\n",
                   w->builder.entry);
    for (int k = 0; k < program->array_count; k++)
        declare_array(w, k);
    ga_text_add(&w->body, program->loop_end ? "    EACH_FOLD_STEP(at) {\n" : "");
    for (int k = 0; k < program->statement_count; k++) {
        write_statement(w, k);
        ga_text_add(&w->body, k + 1 == program->loop_end ? "    }\n    at.fold_step = 0;\n" : "");
    }
    ga_text_add(&w->body, "}\n");
    ga_source_append(&w->builder.body, &(ga_source_text){.text = w->body});
    ga_text_free(&w->body);
}

/* ---- The kernel ---- */

static void include_butterflies(writer *w)
{
    const ga_row_program *program = w->program;
    int64_t radices = 0, points = 0, size = 0;
    for (int k = 0; k < program->transform_count; k++) {
        const ga_fft_passes *passes = &program->transforms[k].passes;
        for (int pass = 0; pass < GA_MAX_PASSES; pass++)
            radices |= (int64_t)1 << passes->radices[pass];
        points = ga_larger(points, w->on_gpu ? passes->points : passes->radices[0]);
        size = ga_larger(size, passes->size);
    }
    define(w, "MOST_SIZE", size);
    if (program->transform_count == 0)
        return;
    w->builder.dtypes |= GA_DTYPE_BIT(program->complex_dtype);
    define(w, "DOUBLE_POINTS", program->complex_dtype == GA_C128);
    define(w, "VECTORS", !w->on_gpu);
    define(w, "RADICES", radices);
    define(w, "MOST_POINTS", points);
    ga_builder_include(&w->builder, ga_cl_fft_roots);
    ga_builder_include(&w->builder, ga_cl_fft_butterflies);
    ga_builder_include_styled(&w->builder, ga_cl_fft_shared_gpu, ga_cl_fft_shared_cpu);
}

/* Only consecutive elements of whole rows are fetched ahead. */
static void define_prefetch(writer *w)
{
    const ga_row_program *program = w->program;
    const ga_statement *load = program->statements;
    const int stream = ga_stage_main_stream(w->stage, load->streams);
    const ga_fft_passes *passes = &program->transforms[load->layout.transform].passes;
    const bool prefetches = stream != GA_NONE && load->layout.kind == GA_LAYOUT_FFT &&
                            program->rows == program->lanes && passes->size == passes->length &&
                            !is_swept(w, &load->layout) &&
                            w->stage->streams[stream].strides[load->layout.axis] == 1;
    const int64_t bytes = prefetches ? ga_dtype_bytes(w->stage->streams[stream].dtype) : 0;
    define(w, "PREFETCH_STREAM", prefetches ? ga_builder_stream(&w->builder, stream) : 0);
    define(w, "PREFETCH_ELEMENT_BYTES", bytes);
    define(w, "PREFETCH_BYTES", bytes * load->layout.run);
}

static void define_rows(writer *w)
{
    const ga_row_program *program = w->program;
    const ga_stage *stage = w->stage;
    ga_kernel_builder *builder = &w->builder;
    const int last = ga_row_axis(stage), fold_axis = axis_with(stage, GA_ROLE_FOLD);
    ga_builder_specialise_strides(builder, last, last);
    ga_builder_specialise_strides(builder, (int)ga_larger(last, fold_axis) + 1, stage->rank - 1);
    define(w, "ROW_AXIS", last);
    define(w, "FOLD_AXIS", fold_axis);
    define(w, "DIGIT_AXIS", axis_with(stage, GA_ROLE_POINT));
    define(w, "ROWS", program->rows);
    ga_builder_reads(builder, "FOLD_STREAM",
                     program->fold.is_partial ? program->fold.row_stream : GA_NONE);
    if (program->fold.is_partial)
        ga_builder_parameter(builder, "FOLD_LIMIT", program->fold.limit);
    if (w->on_gpu && !program->stacks_rows)
        ga_builder_parameter(builder, "ROW_COUNT", ga_stage_size(stage, GA_ROLE_KEPT));
    else
        ga_builder_parameter(builder, "ROW_BLOCKS",
                             ga_divide_up(stage->shape[last], program->rows));
    if (w->on_gpu) {
        define(w, "STACKS_ROWS", program->stacks_rows);
        define(w, "PLANES", program->is_plane);
        define(w, "TILE_ITEMS", program->is_plane ? program->items : program->group);
        define(w, "SCRATCH_BYTES", program->scratch_bytes);
        ga_cap_registers(program, builder);
    } else {
        define(w, "LANES", program->lanes);
        define(w, "CELLS", ga_larger(program->cells, 1));
        define(w, "CELL_BYTES", ga_larger(program->scratch_bytes, 1));
        define_prefetch(w);
    }
}

static const char *core_name(const ga_row_program *program, const ga_statement *statement)
{
    const ga_core *core = &program->stage->cores[ga_larger(statement->subject, 0)];
    if (statement->kind == GA_ROW_FFT)
        return statement->layout.has_nyquist ||
                       program->arrays[statement->inputs[0]].layout.has_nyquist
                   ? "real fft"
                   : "fft";
    if (statement->kind == GA_ROW_EXCHANGE)
        return statement->input_count > 1 ? "shuffle" : NULL;
    return statement->kind == GA_ROW_KEEP || statement->kind == GA_ROW_STORE ||
                   statement->kind == GA_ROW_FINISH
               ? NULL
               : ga_reducer_name(core);
}

/* As in "real fft, mean, real fft of 64 rows of 128 pairs, radices 16 x 8". */
static void describe(const ga_row_program *program, ga_text *text)
{
    const ga_stage *stage = program->stage;
    const ga_statement *longest = program->statements;
    for (const ga_statement *s = program->statements;
         s < program->statements + program->statement_count; s++) {
        const char *name = core_name(program, s);
        if (name)
            ga_text_format(text, "%s%s%s%s", text->length ? ", " : "",
                           s->kind == GA_ROW_SCAN ? "cumulative " : "", name,
                           s->kind == GA_ROW_FOLD ? " over rows" : "");
        if (longest->kind != GA_ROW_FFT &&
            (s->kind == GA_ROW_FFT || longest->layout.axis == GA_NONE))
            longest = s;
    }

    const ga_row_layout *layout = &longest->layout;
    const ga_row_transform *transform = &program->transforms[layout->transform];
    ga_text_format(text, " of %" PRId64 " %s of ", program->fold.rows,
                   program->is_plane ? "planes" : "rows");
    if (program->is_plane)
        ga_text_format(text, "%" PRId64 " x ", stage->shape[layout->line_axis]);
    if (longest->kind != GA_ROW_FFT) {
        ga_text_format(text, "%" PRId64, stage->shape[layout->axis]);
        return;
    }
    const ga_fft_passes *passes = &transform->passes;
    ga_text_format(text, "%d%s, %s", passes->length, transform->is_real ? " pairs" : "",
                   passes->size > passes->length ? "Bluestein" : "radices");
    for (int k = 0; k < ga_fft_pass_count(passes); k++)
        ga_text_format(text, k ? " x %d" : " %d", passes->radices[k]);
}

ga_status ga_emit_rows(ga_planner *planner, ga_row_program *program)
{
    for (int k = 0; k < program->transform_count; k++) {
        const ga_fft_table table = table_of(program, &program->transforms[k]);
        ga_memory memory;
        GA_TRY(ga_plan_add_table(planner->plan, &table, &memory));
        program->transforms[k].table = ga_stage_add_stream(program->stage, memory, table.dtype);
    }

    writer w = {.program = program,
                .stage = program->stage,
                .on_gpu = planner->traits->style == GA_STYLE_GPU};
    GA_TRY(ga_builder_begin(&w.builder, planner, program->stage,
                            program->transform_count ? "fft" : "row"));
    if (w.on_gpu)
        planner->plan->local_bytes = ga_larger(planner->plan->local_bytes, program->scratch_bytes);
    define_rows(&w);
    include_butterflies(&w);
    ga_builder_include(&w.builder, ga_cl_row_row);
    ga_builder_include_styled(&w.builder, ga_cl_row_row_gpu, ga_cl_row_row_cpu);
    write_body(&w);

    char room[32 * GA_MAX_CORES];
    ga_text description = GA_TEXT_IN(room);
    describe(program, &description);
    return ga_builder_finish(&w.builder, program->groups, program->group, "%s", room);
}
