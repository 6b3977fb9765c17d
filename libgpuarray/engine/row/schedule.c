/* Cuts a row program into statements. Each core and each store in turn picks a layout, by following
 * the results that it reads, and gets a phase that computes its operand there. A result that lies
 * in another layout is exchanged into that one first. Shuffles and serial reductions are computed
 * only when a phase needs them, in that phase's layout; this recurses no deeper than a stage has
 * cores. */
#include "base/integer.h"
#include "engine/row/layouts.h"

typedef struct scheduler {
    ga_row_program *program;
    const ga_stage *stage;

    /* For each value: whether it is worth holding for a later phase, whether it depends on a core's
     * elements, and the last phase that computed it, plus 1. */
    bool is_costly[GA_MAX_INSTRUCTIONS], follows_core[GA_MAX_INSTRUCTIONS];
    int16_t computed_by[GA_MAX_INSTRUCTIONS];
    int last_fft;
} scheduler;

/* Like a stage's, full arrays give their last entry again. */
static int claim(ga_row_program *program, int *count, int capacity)
{
    program->full |= *count == capacity;
    return *count < capacity ? (*count)++ : capacity - 1;
}

static ga_statement *add_statement(ga_row_program *program, ga_statement_kind kind,
                                   const ga_row_layout *layout, int subject)
{
    ga_statement *statement =
        &program->statements[claim(program, &program->statement_count, GA_MAX_STATEMENTS)];
    *statement = (ga_statement){kind, *layout, .subject = subject};
    return statement;
}

static int add_input(ga_row_program *program, ga_statement *statement, int array)
{
    const int place = claim(program, &statement->input_count, GA_MAX_STATEMENT_ARRAYS);
    statement->inputs[place] = (int16_t)array;
    program->arrays[array].last_use = (int)(statement - program->statements);
    return place;
}

/* A new array for one of the stage's values. If that is a core's result, later phases find it. */
static int add_output(ga_row_program *program, ga_statement *statement, const ga_row_layout *layout,
                      int value)
{
    const int array = claim(program, &program->array_count, GA_MAX_ARRAYS);
    const int born = (int)(statement - program->statements);
    program->arrays[array] = (ga_row_array){*layout,
                                            ga_stage_dtype(program->stage, value),
                                            statement->kind == GA_ROW_KEEP ? GA_NONE : value,
                                            GA_NONE,
                                            born,
                                            .last_use = born};
    statement->outputs[claim(program, &statement->output_count, GA_MAX_STATEMENT_ARRAYS)] =
        (int16_t)array;
    return array;
}

static void add_value(ga_row_program *program, ga_statement *phase, int value)
{
    phase->values[claim(program, &phase->value_count, GA_MAX_STATEMENT_ARRAYS)] = (int16_t)value;
}

/* The array with a core's result in a layout, or in the first that it had if `layout` is NULL. */
static int find_array(const ga_row_program *program, int value, const ga_row_layout *layout)
{
    for (int array = 0; array < program->array_count; array++)
        if (program->arrays[array].value == value &&
            (!layout || ga_layouts_equal(&program->arrays[array].layout, layout)))
            return array;
    return program->full ? 0 : GA_NONE;
}

static bool is_per_row(const ga_stage *stage, const ga_core *core)
{
    return !((core->outer | core->outputs) & ga_line_axes(stage));
}

/* The layout in which a core's result needs no exchange, if there is one. */
static bool find_own_layout(const scheduler *s, const ga_core *core, ga_row_layout *layout)
{
    const ga_row_program *program = s->program;
    if (ga_core_is_serial(s->stage, core))
        return false;
    const bool is_shuffle = core->kind == GA_DO_SHUFFLE;
    const int array =
        find_array(program, is_shuffle ? ga_core_operand(s->stage, core, 0) : core->value, NULL);
    *layout = program->arrays[array].layout;
    return !is_shuffle || ga_shuffled_layout(program, core, &program->arrays[array].layout, layout);
}

/* ---- Phases ---- */

static ga_statement *add_phase(scheduler *s, ga_statement_kind kind, const ga_row_layout *layout,
                               int subject, const int *values, int count);

static ga_statement *add_operand_phase(scheduler *s, ga_statement_kind kind,
                                       const ga_row_layout *layout, const ga_core *core)
{
    const ga_instruction *instruction = &s->stage->instructions[core->value];
    const int operands[] = {instruction->operands[0], instruction->operands[1]};
    return add_phase(s, kind, layout, (int)(core - s->stage->cores), operands,
                     instruction->operand_count);
}

static int add_exchange(ga_row_program *program, int array, int indices,
                        const ga_row_layout *layout, int value)
{
    ga_statement *exchange = add_statement(program, GA_ROW_EXCHANGE, layout, GA_NONE);
    add_input(program, exchange, array);
    if (indices != GA_NONE)
        add_input(program, exchange, indices);
    return add_output(program, exchange, layout, value);
}

/* An array that holds a core's result in a layout. */
static int fetch(scheduler *s, const ga_core *core, const ga_row_layout *wanted)
{
    ga_row_program *program = s->program;
    const ga_row_layout layout = is_per_row(s->stage, core) ? ga_per_row_layout() : *wanted;
    const int known = find_array(program, core->value, &layout);
    if (known != GA_NONE)
        return known;
    if (ga_core_is_serial(s->stage, core))
        return add_output(program, add_operand_phase(s, GA_ROW_SERIAL, &layout, core), &layout,
                          core->value);
    if (core->kind != GA_DO_SHUFFLE)
        return add_exchange(program, find_array(program, core->value, NULL), GA_NONE, &layout,
                            core->value);

    const int source = find_array(program, ga_core_operand(s->stage, core, 0), NULL);
    ga_row_layout own;
    if (find_own_layout(s, core, &own) && ga_layouts_equal(&own, &layout))
        return source;
    const int index = ga_core_operand(s->stage, core, 1);
    const int indices = add_phase(s, GA_ROW_KEEP, &layout, GA_NONE, &index, 1)->outputs[0];
    const int array = add_exchange(program, source, indices, &layout, core->value);
    program->statements[program->arrays[array].born].subject = (int)(core - s->stage->cores);
    return array;
}

/* Whether an earlier phase could pass a value on. What only comes from memory is rather read again
 * than held through a transform, which needs the registers. */
static bool can_reuse(const scheduler *s, int value, const ga_row_layout *layout)
{
    const int earlier = s->computed_by[value] - 1;
    return earlier >= 0 && (s->follows_core[value] || earlier > s->last_fft) &&
           s->program->statements[earlier].output_count < GA_MAX_STATEMENT_ARRAYS / 2 &&
           ga_layouts_equal(&s->program->statements[earlier].layout, layout);
}

/* The first outputs of a phase belong to its core, which may write over them. */
static int reuse(scheduler *s, int value)
{
    ga_statement *earlier = &s->program->statements[s->computed_by[value] - 1];
    for (int k = 0; k < earlier->value_count; k++)
        if (earlier->values[k] == value && s->program->arrays[earlier->outputs[k]].value == value)
            return earlier->outputs[k];
    add_value(s->program, earlier, value);
    const int array = add_output(s->program, earlier, &earlier->layout, value);
    s->program->arrays[array].value = value;
    return array;
}

static ga_statement *add_phase(scheduler *s, ga_statement_kind kind, const ga_row_layout *layout,
                               int subject, const int *values, int count)
{
    ga_row_program *program = s->program;
    const ga_stage *stage = s->stage;
    bool given[GA_MAX_INSTRUCTIONS] = {false}, needed[GA_MAX_INSTRUCTIONS] = {false};
    for (int value = 0; value < stage->instruction_count; value++)
        given[value] = can_reuse(s, value, layout);
    for (int k = 0; k < count; k++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): there are `count` */
        needed[values[k]] = true;
    ga_stage_trace(stage, given, needed);

    /* Light values come first, as fetching a core's result may add phases. */
    int16_t arrays[GA_MAX_STATEMENT_ARRAYS], held[GA_MAX_STATEMENT_ARRAYS];
    int input_count = 0;
    for (int round = 0; round < 2; round++) {
        for (int value = 0; value < stage->instruction_count; value++) {
            const ga_core *core = ga_stage_core_of(stage, value);
            if (!needed[value] || !(round ? core != NULL : given[value]))
                continue;
            const int place = claim(program, &input_count, GA_MAX_STATEMENT_ARRAYS);
            held[place] = (int16_t)value;
            arrays[place] = (int16_t)(core ? fetch(s, core, layout) : reuse(s, value));
        }
    }

    ga_statement *phase = add_statement(program, kind, layout, subject);
    for (int k = 0; k < input_count; k++)
        phase->input_values[add_input(program, phase, arrays[k])] = held[k];
    for (int k = 0; k < count; k++) {
        add_value(program, phase, values[k]);
        if (kind == GA_ROW_KEEP)
            add_output(program, phase, layout, values[k]);
    }
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_instruction *instruction = &stage->instructions[value];
        if (!needed[value] || given[value] || ga_stage_core_of(stage, value))
            continue;
        phase->streams |= ga_instruction_has_stream(instruction) ? GA_BIT(instruction->source) : 0;
        if (kind == GA_ROW_KEEP && s->is_costly[value])
            s->computed_by[value] = (int16_t)program->statement_count;
    }
    return phase;
}

/* ---- Choosing layouts ---- */

static int main_stream_of(const ga_stage *stage, int value)
{
    return ga_stage_main_stream(stage, ga_stage_streams_of(stage, GA_NONE, value));
}

static bool reads_cores(const ga_stage *stage, int value, bool per_row)
{
    const uint64_t behind = ga_stage_cores_behind(stage, value);
    for (int k = 0; k < stage->core_count; k++)
        if (behind & GA_BIT(k) && is_per_row(stage, &stage->cores[k]) == per_row)
            return true;
    return false;
}

/* A value that follows from its row's own is computed where each work-item has one row. */
static ga_row_layout layout_for(const scheduler *s, int value, const ga_row_layout *wanted)
{
    return reads_cores(s->stage, value, true) ? ga_layout_by_rows(s->program, wanted) : *wanted;
}

/* Follows the results that a value is computed from. A moved layout is taken only if it suits all
 * of them, and if the consumer does not mind the order of the elements. */
static ga_row_layout choose_layout(const scheduler *s, int value, ga_stage_axes domain,
                                   bool is_ordered, int stream)
{
    const ga_stage *stage = s->stage;
    const uint64_t behind = ga_stage_cores_behind(stage, value);
    ga_row_layout moved = {0}, own;
    bool may_move = !is_ordered;
    for (int k = 0; k < stage->core_count && domain; k++) {
        if (!(behind & GA_BIT(k)) || is_per_row(stage, &stage->cores[k]))
            continue;
        const bool has_own = find_own_layout(s, &stage->cores[k], &own);
        if (has_own && !ga_layout_is_moved(&own))
            return own;
        may_move &= has_own && (moved.step == 0 || ga_layouts_equal(&moved, &own));
        moved = has_own ? own : moved;
    }
    return may_move && moved.step != 0 ? moved : ga_default_layout(s->program, domain, stream);
}

/* ---- Cores and stores ---- */

static void schedule_fft(scheduler *s, const ga_core *core)
{
    ga_row_program *program = s->program;
    const int operand = ga_core_operand(s->stage, core, 0),
              stream = main_stream_of(s->stage, operand);
    const ga_row_layout found =
        choose_layout(s, operand, ga_core_domain(s->stage, core), true, stream);
    const ga_row_layout input = ga_fft_input_layout(program, core, found.radix);

    ga_row_layout layout = layout_for(s, operand, &input), other;
    if (program->is_plane && found.kind == GA_LAYOUT_FFT && found.axis != input.axis)
        layout = found; /* the operand is computed where it lies, and only then transposed */
    else if (((program->is_plane ||
               (!program->fold.cores && !reads_cores(s->stage, operand, true))) &&
              !reads_cores(s->stage, operand, false) &&
              ga_coalescing_layout(program, &input, stream, &other)) ||
             ga_stacked_layout(program, &input, operand, &other))
        layout = other;
    program->stacks_rows |= layout.kind == GA_LAYOUT_STACKED;
    ga_statement *phase = add_operand_phase(s, GA_ROW_KEEP, &layout, core);
    int array = phase->outputs[0];
    phase->pads = ga_layouts_equal(&layout, &input);
    if (!phase->pads) {
        array = add_exchange(program, array, GA_NONE, &input, operand);
        program->arrays[array].value = GA_NONE;
    }

    const ga_row_layout output = ga_fft_output_layout(program, core, &input);
    ga_statement *fft = add_statement(program, GA_ROW_FFT, &output, (int)(core - s->stage->cores));
    add_input(program, fft, array);
    add_output(program, fft, &output, core->value);
    s->last_fft = program->statement_count - 1;
}

static void schedule_core(scheduler *s, int index)
{
    ga_row_program *program = s->program;
    const ga_core *core = &s->stage->cores[index];
    if (core->kind == GA_DO_FFT) {
        schedule_fft(s, core);
        return;
    }
    const int operand = ga_core_operand(s->stage, core, 0);
    const bool is_scan = core->kind == GA_DO_SCAN, is_fold = program->fold.cores & GA_BIT(index);
    const ga_row_layout found = choose_layout(s, operand, ga_core_domain(s->stage, core), is_scan,
                                              main_stream_of(s->stage, operand));
    const ga_row_layout layout = ga_layout_by_rows(program, &found);
    ga_statement *phase = add_operand_phase(s, is_fold ? GA_ROW_FOLD : GA_ROW_KEEP, &layout, core);
    if (is_fold) {
        ga_row_array *states = &program->arrays[add_output(program, phase, &layout, operand)];
        states->value = GA_NONE;
        states->states_of = index;
        return;
    }

    const int operand_count = s->stage->instructions[core->value].operand_count;
    ga_statement *statement =
        add_statement(program, is_scan ? GA_ROW_SCAN : GA_ROW_REDUCE, &layout, index);
    for (int k = 0; k < operand_count; k++)
        add_input(program, statement, phase->outputs[k]);
    const ga_row_layout per_row = ga_per_row_layout();
    add_output(program, statement, is_scan ? &layout : &per_row, core->value);
}

static void schedule_store(scheduler *s, int index)
{
    const ga_store *store = &s->stage->stores[index];
    const bool follows_fold = s->program->fold.cores != 0;
    ga_row_layout flat, layout = choose_layout(s, store->value, ga_store_domain(s->stage, store),
                                               false, store->stream);

    layout = layout_for(s, store->value, &layout);

    /* A flat layout of rows spreads a work-item over several, so it has no value for its row. */
    if (!follows_fold && ga_coalescing_layout(s->program, &layout, store->stream, &flat) &&
        (s->program->is_plane || !reads_cores(s->stage, store->value, true)))
        layout = flat;
    add_phase(s, GA_ROW_STORE, &layout, index, &store->value, 1)->streams |= GA_BIT(store->stream);
}

static void finish_folds(scheduler *s)
{
    ga_row_program *program = s->program;
    program->loop_end = program->statement_count;
    memset(s->computed_by, 0, sizeof s->computed_by);
    for (int array = 0, count = program->array_count; array < count; array++) {
        const ga_row_array *states = &program->arrays[array];
        if (states->states_of == GA_NONE)
            continue;
        ga_statement *finish =
            add_statement(program, GA_ROW_FINISH, &states->layout, states->states_of);
        add_input(program, finish, array);
        if (!program->fold.is_partial)
            add_output(program, finish, &states->layout, s->stage->cores[states->states_of].value);
    }
}

static void weigh_values(scheduler *s)
{
    const ga_stage *stage = s->stage;
    const ga_stage_axes lines = ga_line_axes(stage);
    for (int value = 0; value < stage->instruction_count; value++) {
        const ga_instruction *instruction = &stage->instructions[value];
        const ga_core *core = ga_stage_core_of(stage, value);
        if (core) {
            s->is_costly[value] = s->follows_core[value] = !is_per_row(stage, core);
            continue;
        }
        if (instruction->kind == GA_DO_READ || instruction->kind == GA_DO_READ_AT) {
            const ga_stage_axes axes = ga_stream_axes(stage, instruction->source);
            s->is_costly[value] = axes & lines && axes & ~lines;
        }
        for (int k = 0; k < instruction->operand_count; k++) {
            s->is_costly[value] |= s->is_costly[instruction->operands[k]];
            s->follows_core[value] |= s->follows_core[instruction->operands[k]];
        }
    }
}

static bool works_in_place(const ga_stage *stage)
{
    for (int k = 0; k < stage->store_count; k++)
        for (const ga_stream *read = stage->streams; read < stage->streams + stage->stream_count;
             read++)
            if (!read->is_written &&
                ga_memory_equal(read->memory, stage->streams[stage->stores[k].stream].memory))
                return true;
    return false;
}

/* A store comes as early as it can, which frees its registers, unless it may overwrite an input. */
const char *ga_schedule_rows(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    scheduler s = {program, stage, .last_fft = -1};
    const bool stores_last = program->fold.cores || works_in_place(stage);
    weigh_values(&s);
    for (int value = 0; value < stage->instruction_count && !program->full; value++) {
        const ga_core *core = ga_stage_core_of(stage, value);
        if (core && core->kind != GA_DO_SHUFFLE && !ga_core_is_serial(stage, core))
            schedule_core(&s, stage->instructions[value].source);
        for (int k = 0; k < stage->store_count && !stores_last; k++)
            if (stage->stores[k].value == value)
                schedule_store(&s, k);
    }
    if (program->fold.cores)
        finish_folds(&s);
    for (int k = 0; k < stage->store_count && stores_last && !program->full; k++)
        schedule_store(&s, k);
    return program->full ? "one kernel would be too large" : NULL;
}
