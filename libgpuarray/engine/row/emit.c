/* Writes a row program's kernel. Each statement is an instance of a template in kernels/row/ or
 * kernels/fft/, for the layout that was instantiated last. The kernel's body calls them in turn.
 * A chain's kernel has a branch for each of its programs. */
#include <inttypes.h>
#include <stdio.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/reduce/reducer.h"
#include "engine/row/geometry_gpu.h"
#include "engine/row/writer.h"
#include "kernels/embedded.h"
#include "recipe/emit.h"

static int axis_with(const ga_stage *stage, ga_role role)
{
    return ga_first_axis(ga_stage_axes_with(stage, role));
}

static bool is_swept(const writer *w, const ga_row_layout *layout)
{
    return layout->axis != GA_NONE && w->stage->roles[layout->axis] == GA_ROLE_ELEMENT;
}

/* Among all the kernel's. */
static int number_of(const writer *w, const ga_statement *statement)
{
    return w->first_statement + (int)(statement - w->program->statements);
}

/* ---- Layouts ---- */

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
    define(w, "TWINS", ga_layout_has_twins(program, layout));
    define(w, "SPLITS_PAIRS", layout->splits_pairs);
    define(w, "LINE_RUNS", (runs >> layout->splits_pairs) - layout->has_nyquist);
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
    if (w->layout && ga_layouts_equal(w->layout, layout) && w->strided == strided)
        return;
    w->layout = layout;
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
    define(w, "MIRRORS", is_swept(w, layout) && w->program->sweep->real_length);
    if (w->on_gpu)
        define_gpu_layout(w, layout, strided);
    else
        define(w, "FITTED",
               layout->kind == GA_LAYOUT_PLAIN && layout->axis != GA_NONE &&
                   (!ga_layout_is_moved(layout) || layout->wraps));
    ga_builder_include_styled(&w->builder, ga_cl_row_layout_gpu, ga_cl_row_layout_cpu);
}

/* ---- Statements ---- */

static bool is_per_row(const writer *w, int array)
{
    return w->program->arrays[array].layout.axis == GA_NONE;
}

static void use_reducer(writer *w, const ga_statement *statement, bool plain)
{
    const ga_core *core = &w->stage->cores[statement->subject];
    ga_reducer_instantiate(&w->builder, core, number_of(w, statement), plain);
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
                  : is_swept(w, layout) ? ga_digit_axis(w->stage, w->program->sweep->element_stream)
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
    snprintf(name, sizeof name, "phase_%d", number_of(w, statement));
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
        const bool is_first = w->chain->count == 1 && statement == w->program->statements;
        ga_builder_prefetches(&w->builder, ga_stage_main_stream(w->stage, statement->streams),
                              is_first ? ga_rows_to_prefetch(w->program) : 0);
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
    define(w, "REDUCER_ID", w->first_statement + w->program->arrays[statement->inputs[0]].born);
    ga_builder_writes(&w->builder, "STATES_STREAM",
                      fold->is_partial ? fold->states[statement->subject] : GA_NONE);
    ga_builder_include_styled(&w->builder, ga_cl_row_finish_gpu, ga_cl_row_finish_cpu);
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
    [GA_ROW_FINISH] = {"finish_fold", write_finish},  [GA_ROW_FFT] = {"fft", ga_write_fft},
    [GA_ROW_REDUCE] = {"reduce", write_reduce},       [GA_ROW_SCAN] = {"scan", write_scan},
    [GA_ROW_EXCHANGE] = {"exchange", write_exchange},
};

/* ---- The body ---- */

static void indent(writer *w, int depth)
{
    ga_text_format(&w->body, "%*s", 4 * (1 + (w->chain->count > 1) + depth), "");
}

static void add_line(writer *w, const char *line)
{
    indent(w, 0);
    ga_text_format(&w->body, "%s\n", line);
}

static void declare_array(writer *w, int index)
{
    const ga_row_program *program = w->program;
    const ga_row_array *array = &program->arrays[index];
    const int64_t count = w->on_gpu ? ga_layout_slots(program, &array->layout) * array->layout.run
                                    : array->layout.capacity * program->rows;
    indent(w, 0);
    if (array->states_of != GA_NONE)
        ga_text_format(&w->body, "HOLD_STATES(%d, a%d, %" PRId64 ");\n",
                       w->first_statement + array->born, index, count);
    else if (w->on_gpu || is_per_row(w, index))
        ga_text_format(&w->body, "%s a%d[%" PRId64 "];\n", ga_device_name_of(array->dtype), index,
                       count);
    else
        ga_text_format(&w->body, "IN_CELL(%s, a%d, %d);\n", ga_device_name_of(array->dtype), index,
                       array->cell);
}

static void write_statement(writer *w, int index)
{
    const ga_statement *statement = &w->program->statements[index];
    const char *name = statement_kinds[statement->kind].name;
    ga_text_format(&w->builder.body.text, "#undef STATEMENT\n#define STATEMENT %s_%d\n", name,
                   number_of(w, statement));
    define(w, "STATEMENT_ID", number_of(w, statement));
    statement_kinds[statement->kind].write(w, statement);

    /* A phase takes the arrays that have one value for each row after the others. */
    indent(w, index < w->program->loop_end);
    ga_text_format(&w->body, "%s_%d(s, at", name, number_of(w, statement));
    for (int round = 0; round < 2; round++)
        for (int k = 0; k < statement->input_count; k++)
            if (is_per_row(w, statement->inputs[k]) == round)
                ga_text_format(&w->body, ", a%d", statement->inputs[k]);
    for (int k = 0; k < statement->output_count; k++)
        ga_text_format(&w->body, ", a%d", statement->outputs[k]);
    ga_text_add(&w->body, ");\n");
}

/* `waits_for_room` if the part must do so before it writes to memory. */
static void write_statements(writer *w, bool waits_for_room)
{
    const ga_row_program *program = w->program;
    for (int k = 0; k < program->array_count; k++)
        declare_array(w, k);
    if (program->loop_end)
        add_line(w, "EACH_FOLD_STEP(at) {");
    for (int k = 0; k < program->statement_count; k++) {
        if (waits_for_room && program->statements[k].kind == GA_ROW_STORE) {
            add_line(w, "wait_for_room(s, t);");
            waits_for_room = false;
        }
        write_statement(w, k);
        if (k + 1 == program->loop_end) {
            add_line(w, "}");
            add_line(w, "at.fold_step = 0;");
        }
    }
    w->first_statement += program->statement_count;
}

/* ---- The kernel ---- */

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

static void define_rows(writer *w, int part)
{
    const ga_row_program *program = w->program;
    const ga_stage *stage = w->stage;
    ga_kernel_builder *builder = &w->builder;
    const int last = ga_row_axis(stage), fold_axis = axis_with(stage, GA_ROLE_FOLD);
    ga_builder_specialise_strides(builder, last, last);
    ga_builder_specialise_strides(builder, (int)ga_larger(last, fold_axis) + 1, stage->rank - 1);
    define(w, "ROW_AXIS", last);
    define(w, "FOLD_AXIS", fold_axis);
    const ga_sweep *sweep = program->sweep;
    if (sweep && sweep->element_stream != GA_NONE)
        define(w, "DIGIT_AXIS", ga_digit_axis(stage, sweep->element_stream));
    if (sweep && sweep->real_length) {
        define(w, "REAL_LENGTH", sweep->real_length);
        define(w, "REAL_FACTOR", sweep->real_factor);
    }
    define(w, "ROWS", program->rows);
    ga_builder_reads(builder, "FOLD_STREAM",
                     program->fold.is_partial ? program->fold.row_stream : GA_NONE);
    if (program->fold.is_partial)
        ga_builder_parameter(builder, "FOLD_LIMIT", program->fold.limit);
    if (w->on_gpu)
        ga_builder_parameter(builder, "ROW_COUNT", ga_stage_size(stage, GA_ROLE_KEPT));
    if (!w->on_gpu || program->stacks_rows)
        ga_builder_parameter(builder, "ROW_BLOCKS",
                             ga_divide_up(stage->shape[last], program->rows));
    if (w->on_gpu) {
        define(w, "PART_ID", part);
        define(w, "STACKS_ROWS", program->stacks_rows);
        define(w, "PLANES", program->is_plane);
        define(w, "TILE_ITEMS", program->is_plane ? program->items : program->group);

    } else {
        define(w, "LANES", program->lanes);
        define(w, "CELLS", ga_larger(program->cells, 1));
        define(w, "CELL_BYTES", ga_larger(program->scratch_bytes, 1));
        define_prefetch(w);
    }
}
static void write_part(writer *w, int part)
{
    w->program = w->chain->programs[part];
    w->stage = w->program->stage;
    w->layout = NULL;
    w->transform = GA_NONE;
    w->has_unfenced_reads = false;
    memset(w->first_elements, 0, sizeof w->first_elements);
    define_rows(w, part);
    if (part == 0) {
        ga_write_butterflies(w);
        ga_builder_include(&w->builder, ga_cl_row_row);
        ga_builder_include_styled(&w->builder, ga_cl_row_row_gpu, ga_cl_row_row_cpu);
    }
    if (w->on_gpu)
        ga_builder_include(&w->builder, ga_cl_row_group_gpu);

    const bool is_chain = w->chain->count > 1;
    if (is_chain)
        ga_text_format(&w->body,
                       "    %sif (t.part == %d) {\n        enter_part(&bound, &at, t, %d, %d);\n",
                       part > 0 ? "} else " : "", part, part, w->program->rows);
    write_statements(w, part == 0 && w->chain->has_ring);
}

/* The defines of kernels/row/chain_gpu.cl, once the parts have listed their streams. */
static void include_chain(writer *w, int signals)
{
    const ga_chain *chain = w->chain;
    ga_kernel_builder *builder = &w->builder;
    const int rank = w->stage->rank;
    int64_t first_tiles[GA_MAX_PARTS + 1] = {0}, extents[GA_MAX_PARAMETERS];
    for (int k = 0; k < chain->count; k++) {
        first_tiles[k + 1] = first_tiles[k] + ga_count_tiles(chain, k);
        memcpy(extents + (ptrdiff_t)k * rank, chain->programs[k]->stage->shape,
               (size_t)rank * sizeof *extents);
    }
    define(w, "PARTS", chain->count);
    ga_builder_parameters(builder, "FIRST_TILE", first_tiles, chain->count + 1);
    ga_builder_parameters(builder, "BLOCK_ROWS", chain->block_rows, chain->count);
    ga_builder_parameters(builder, "PART_EXTENTS", extents, chain->count * rank);
    ga_builder_parameter(builder, "CHAIN_BLOCKS", chain->blocks);
    ga_builder_parameter(builder, "CHAIN_LAG", chain->lag);
    ga_builder_parameter(builder, "RING_BLOCKS", chain->ring_blocks);
    ga_builder_parameter(builder, "RING_BLOCK_BYTES", chain->ring_block_bytes);
    ga_builder_define_streams(builder, "RING_STREAMS", chain->ring);
    ga_builder_signals(builder, signals);
    ga_builder_include(builder, ga_cl_row_chain_gpu);
}

static void write_kernel(writer *w, int signals)
{
    const ga_chain *chain = w->chain;
    int64_t scratch_bytes = 0;
    for (int k = 0; k < chain->count; k++)
        scratch_bytes = ga_larger(scratch_bytes, chain->programs[k]->scratch_bytes);
    if (w->on_gpu) {
        ga_plan *plan = w->builder.planner->plan;
        plan->local_bytes =
            ga_larger(plan->local_bytes, scratch_bytes + (chain->count > 1 ? GA_TICKET_BYTES : 0));
        define(w, "SCRATCH_BYTES", scratch_bytes);
        w->builder.max_registers = ga_cap_registers(chain);
    }
    if (chain->count > 1)
        include_chain(w, signals);
    ga_text_format(&w->builder.body.text,
                   "STAGE_KERNEL(%s)\n{\n    OPEN_STAGE(s);\n    OPEN_ROWS(at);\n%s",
                   w->builder.entry, chain->count > 1 ? "    OPEN_CHAIN(t);\n" : "");
    ga_text_add(&w->body, chain->count > 1 ? "    }\n    end_turn(s, t);\n}\n" : "}\n");
    ga_source_append(&w->builder.body, &(ga_source_text){.text = w->body});
    ga_text_free(&w->body);
}

ga_status ga_emit_rows(const ga_planner *planner, const ga_chain *chain)
{
    const ga_row_program *first = chain->programs[0], *last = chain->programs[chain->count - 1];
    for (int k = 0; k < chain->count; k++)
        GA_TRY(ga_add_fft_tables(planner->plan, chain->programs[k]));
    const int signals = chain->count > 1 ? ga_stage_add_signals(last->stage) : GA_NONE;

    ga_planner of_part = *planner;
    writer w = {.chain = chain, .on_gpu = planner->traits->style == GA_STYLE_GPU};
    GA_TRY(ga_builder_begin(&w.builder, &of_part, first->stage,
                            first->transform_count ? "fft" : "row"));
    char room[32 * GA_MAX_CORES];
    for (int k = 0; k < chain->count; k++) {
        if (k > 0)
            ga_builder_next_part(&w.builder, room, chain->programs[k]->stage);
        of_part.why = chain->programs[k]->why;
        write_part(&w, k);
        ga_describe_rows(w.program, &GA_TEXT_IN(room));
    }
    write_kernel(&w, signals);
    return ga_builder_finish(&w.builder, ga_count_groups(chain), first->group, "%s", room);
}
