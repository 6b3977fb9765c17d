/* Fits a row program to a GPU: which way its work-items face memory, how many rows a group takes,
 * and whether they fit its registers and local memory. */
#include "engine/row/geometry_gpu.h"

#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/reduce/reducer.h"
#include "runtime/device/knobs.h"

enum {
    MOST_ITEM_BYTES = 560,        /* that stay in registers between statements */
    CROWDED_ITEM_BYTES = 400,     /* past this, more work-items to a row are faster */
    MOST_GROUP_BYTES = 200 << 10, /* the same for a group, of its 256 KiB */
    MOST_ARRAY_BYTES = 144 << 10, /* and without a fold's states, which are seldom touched */
};

/* ---- Facing memory ----
 *
 * Work-items that pass an array on in registers must face the same way. They can turn only where
 * elements go through local memory. So the arrays and the statements fall into classes, and each
 * class faces as its largest stream does. */

static int class_of(const int *parents, int member)
{
    while (parents[member] != member)
        member = parents[member];
    return member;
}

static bool can_turn(const ga_row_program *program, const ga_statement *statement)
{
    if (program->transform_count == 0 || (program->fold.cores && !program->is_plane))
        return false;
    const ga_fft_passes *passes = &program->transforms[statement->layout.transform].passes;
    return statement->kind == GA_ROW_EXCHANGE ||
           (statement->kind == GA_ROW_FFT && ga_fft_pass_count(passes) > 1 && passes->rows == 1);
}

/* Statement k is member k, and array k is member GA_MAX_STATEMENTS + k. */
static void find_classes(const ga_row_program *program, int *parents)
{
    for (int member = 0; member < GA_MAX_STATEMENTS + GA_MAX_ARRAYS; member++)
        parents[member] = member;
    for (int k = 0; k < program->statement_count; k++) {
        const ga_statement *statement = &program->statements[k];
        for (int side = can_turn(program, statement);
             side < statement->input_count + statement->output_count; side++) {
            const int array = side < statement->input_count
                                  ? statement->inputs[side]
                                  : statement->outputs[side - statement->input_count];
            if (!program->is_plane || program->arrays[array].layout.axis != GA_NONE)
                parents[class_of(parents, GA_MAX_STATEMENTS + array)] = class_of(parents, k);
        }
    }
}

/* Returns whether any statement is strided. A class that touches no memory stays as it was. */
static bool choose_facings(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    int parents[GA_MAX_STATEMENTS + GA_MAX_ARRAYS];
    find_classes(program, parents);

    bool any = false;
    for (int k = 0; k < program->statement_count; k++) {
        ga_statement *statement = &program->statements[k];
        double most = 0;
        statement->strided = k > 0 && statement[-1].strided;
        for (int other = 0; other < program->statement_count; other++) {
            const ga_statement *voter = &program->statements[other];
            const int stream = ga_stage_main_stream(stage, voter->streams);
            if (class_of(parents, other) != class_of(parents, k))
                continue;
            if (other < k && most == 0)
                statement->strided = voter->strided;
            if (stream == GA_NONE || voter->layout.axis == GA_NONE ||
                ga_stage_stream_bytes(stage, stream) <= most)
                continue;
            most = ga_stage_stream_bytes(stage, stream);
            statement->strided =
                ga_stream_is_strided(stage, stream, voter->layout.axis, voter->layout.line_axis);
        }
        if (statement->input_count > 0)
            statement->strided_input =
                program->statements[program->arrays[statement->inputs[0]].born].strided;
        any |= statement->strided;
    }
    return any;
}

/* ---- Memory ---- */

static int64_t item_bytes(const ga_row_program *program, const ga_row_array *array)
{
    const ga_row_layout *layout = &array->layout;
    const int64_t slots = ga_layout_has_twins(program, layout) /* their bins fill half of them */
                              ? ga_divide_up(layout->capacity, ga_layout_items(program, layout))
                              : ga_layout_slots(program, layout);
    return slots * layout->run * ga_element_bytes(program, array);
}

/* The most that a work-item holds between two statements, with or without a fold's states. */
static int64_t live_bytes(const ga_row_program *program, bool with_states)
{
    int64_t most = 0;
    for (int k = 0; k < program->statement_count; k++) {
        int64_t bytes = 0;
        for (const ga_row_array *array = program->arrays;
             array < program->arrays + program->array_count; array++)
            if (array->states_of != GA_NONE ? with_states && k < program->loop_end
                                            : array->born <= k && k < array->last_use)
                bytes += item_bytes(program, array);
        const ga_statement *statement = &program->statements[k];
        if (statement->kind == GA_ROW_STORE)
            bytes = ga_larger(bytes, (int64_t)4 * ga_layout_slots(program, &statement->layout) *
                                         statement->layout.run);
        most = ga_larger(most, bytes);
    }
    return most;
}

/* Pads lines so that work-items that run together meet different banks: each line begins `skew`
 * elements further on among them. */
static int skewed(int64_t elements, int64_t skew, ga_dtype dtype)
{
    const int64_t banks = GA_GPU_LINE_BYTES / ga_larger(ga_value_bytes(dtype), 4);
    return (int)(skew >= banks ? elements : elements + ((skew - elements) % banks + banks) % banks);
}

static int fft_pitch(const ga_row_program *program, const ga_statement *fft, bool any_strided)
{
    const ga_fft_passes *passes = &program->transforms[fft->layout.transform].passes;
    const int lines = ga_layout_lines(program, &fft->layout) / passes->rows;
    const bool strided = program->is_plane ? fft->strided || fft->strided_input : any_strided;
    const int64_t banks = GA_GPU_LINE_BYTES / ga_dtype_bytes(program->complex_dtype);
    return lines == 1
               ? passes->places
               : skewed(passes->places, strided ? ga_larger(banks / lines, 1) : passes->items,
                        program->complex_dtype);
}

/* How many neighbouring work-items of a layout meet neighbouring elements of local memory. */
static int64_t neighbours(const ga_row_program *program, const ga_row_layout *layout, bool strided,
                          bool transposes)
{
    const int items = ga_layout_items(program, layout);
    if (layout->kind == GA_LAYOUT_FLAT || layout->kind == GA_LAYOUT_STACKED)
        return transposes ? 1 : layout->capacity;
    if (transposes)
        return strided ? GA_WARP : ga_larger(GA_WARP / 2 / items, 1);
    return strided ? 1 : (int64_t)items * layout->run;
}

bool ga_exchange_transposes(const ga_row_program *program, const ga_statement *exchange)
{
    const int along = exchange->input_count > 1
                          ? ga_first_axis(program->stage->cores[exchange->subject].outputs)
                          : program->arrays[exchange->inputs[0]].layout.axis;
    return program->is_plane && exchange->layout.axis != along;
}

static int exchange_pitch(const ga_row_program *program, const ga_statement *exchange)
{
    const ga_row_array *source = &program->arrays[exchange->inputs[0]];
    const int64_t skew =
        ga_lesser(neighbours(program, &source->layout, exchange->strided_input, false),
                  neighbours(program, &exchange->layout, exchange->strided,
                             ga_exchange_transposes(program, exchange)));
    return skewed(source->layout.capacity, skew, source->dtype);
}

int ga_exchange_lines(const ga_row_program *program, const ga_row_layout *source)
{
    return program->is_plane ? (int)program->stage->shape[source->line_axis] : program->rows;
}

int ga_scan_leaves(const ga_row_program *program, const ga_row_layout *layout)
{
    return (int)ga_pow2_above(
        ga_round_up(ga_divide_up(layout->capacity, GA_SCAN_STRETCH), program->items));
}

static int64_t scratch_of(const ga_row_program *program, const ga_statement *statement)
{
    const ga_row_array *input = &program->arrays[statement->inputs[0]];
    const ga_core *core = &program->stage->cores[ga_larger(statement->subject, 0)];
    const int64_t tiles = program->is_plane ? program->rows : 1;
    switch (statement->kind) {
    case GA_ROW_FFT: {
        const ga_row_transform *transform = &program->transforms[statement->layout.transform];
        const bool stays_in_registers = ga_fft_pass_count(&transform->passes) == 1 &&
                                        !ga_core_is_real(program->stage, core) &&
                                        !transform->has_pairs;
        return stays_in_registers ? 0
                                  : (int64_t)program->group / transform->passes.items *
                                        statement->pitch * ga_dtype_bytes(program->complex_dtype);
    }
    case GA_ROW_EXCHANGE:
        return tiles * ga_exchange_lines(program, &input->layout) * statement->pitch *
               ga_value_bytes(input->dtype);
    case GA_ROW_REDUCE:
        return program->group * ga_reducer_state_bytes(core);
    case GA_ROW_SCAN:
        return (int64_t)program->rows * ga_scan_leaves(program, &statement->layout) *
                   ((GA_SCAN_STRETCH + 1) * ga_value_bytes(input->dtype) +
                    2 * ga_reducer_state_bytes(core)) +
               GA_ACCESS_BYTES;
    default:
        return 0;
    }
}

/* Takes so many rows or planes in a group, and says whether they fit. A sweep or a lone transform
 * has no other way to run, so it may spill registers. */
static bool try_rows(ga_row_program *program, int64_t rows, bool strided)
{
    const ga_traits *traits = program->traits;
    if (rows * program->items > traits->max_group_size ||
        (program->set_group && rows * program->items != program->set_group))
        return false;
    program->rows = (int)rows;
    program->group = program->rows * program->items;
    const bool only_transforms = program->transform_count == 1 && ga_has_one_core(program->stage);
    bool fits = program->sweep || only_transforms ||
                (program->group * live_bytes(program, true) <= MOST_GROUP_BYTES &&
                 program->group * live_bytes(program, false) <= MOST_ARRAY_BYTES);
    for (int k = 0; k < program->transform_count && !program->is_plane; k++)
        fits &=
            ga_fft_rows_fit(traits, program->complex_dtype, &program->transforms[k].passes, rows);
    program->scratch_bytes = 0;
    for (ga_statement *statement = program->statements;
         statement < program->statements + program->statement_count; statement++) {
        if (statement->kind == GA_ROW_FFT)
            statement->pitch = fft_pitch(program, statement, strided);
        if (statement->kind == GA_ROW_EXCHANGE)
            statement->pitch = exchange_pitch(program, statement);
        program->scratch_bytes = ga_larger(program->scratch_bytes, scratch_of(program, statement));
    }
    return fits && program->scratch_bytes + (program->set_group ? GA_TICKET_BYTES : 0) <=
                       traits->local_bytes;
}

/* ---- Rows in a group ---- */

/* Across the rows, whole cache lines are best. Half ones let a second group share the compute unit,
 * which is worth more unless each lies in a page of its own. */
static int64_t strided_rows(const ga_row_program *program)
{
    enum { HALF_UNIT_BYTES = 64 << 10, PAGE_BYTES = 64 << 10 };
    const ga_stage *stage = program->stage;
    const int main = ga_stage_main_stream(stage, ~(ga_streams)0);
    const int out = stage->store_count ? ga_stage_out(stage) : main;
    const bool transforms = program->transform_count > 0;
    const int64_t size =
        ga_dtype_bytes(transforms ? program->complex_dtype : stage->streams[main].dtype);
    const int64_t line = GA_GPU_LINE_BYTES / size;
    const int64_t rows = ga_larger(ga_pow2_below(GA_GROUP_SIZE / program->items), line);

    int64_t stride = 0;
    for (int axis = 0; axis < stage->rank; axis++)
        if (stage->roles[axis] == GA_ROLE_POINT)
            stride = ga_larger(stride, ga_magnitude(stage->streams[out].strides[axis]));
    const int64_t row_bytes = transforms ? program->transforms->passes.size * size
                                         : program->items * live_bytes(program, false);
    const bool halves = rows == line && !(transforms && program->transforms->has_pairs) &&
                        rows * row_bytes > HALF_UNIT_BYTES && stride * size < PAGE_BYTES;
    return halves ? rows / 2 : rows;
}

/* The more rows are stacked, the fewer loads each takes. Every work-item should have a column. */
static int64_t stacked_rows(const ga_row_program *program)
{
    enum { FEWEST = 4 };
    const ga_stage *stage = program->stage;
    const int64_t rows = ga_larger(GA_GROUP_SIZE / program->items, FEWEST);
    return ga_lesser(ga_lesser(rows, program->transforms->passes.points),
                     stage->shape[ga_row_axis(stage)]);
}

static int64_t wanted_rows(const ga_row_program *program, bool strided)
{
    if (program->set_group)
        return program->set_group / program->items;
    if (program->alone.rows)
        return program->alone.rows;
    if (program->stacks_rows)
        return stacked_rows(program);
    if (strided && !program->is_plane)
        return strided_rows(program);

    /* Work-items that hold several spectra take so many registers that smaller groups pack better.
     */
    const int group = ga_knob_value(program->traits->tuning, GA_KNOB_GPU_FFT_GROUP);
    const bool is_heavy =
        program->transform_count > 0 &&
        live_bytes(program, false) >= (int64_t)2 * GA_FFT_LIGHT_ITEM_BYTES &&
        ga_stage_count_cores(program->stage, GA_DO_FFT) > 1 &&
        program->transforms->passes.points * ga_dtype_bytes(program->complex_dtype) <=
            GA_FFT_LIGHT_ITEM_BYTES;
    return ga_larger((is_heavy ? group / 2 : group) / program->items, 1);
}

static bool has_interleaved_planes(const ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    const int main = ga_stage_main_stream(stage, ~(ga_streams)0);
    const int fastest = ga_stage_fastest_axis(stage, main, stage->rank);
    return program->is_plane && fastest != GA_NONE && stage->roles[fastest] == GA_ROLE_KEPT &&
           ga_stage_stream_bytes(stage, main) > GA_SMALL_BYTES &&
           stage->shape[fastest] * ga_dtype_bytes(stage->streams[main].dtype) >= GA_GPU_LINE_BYTES;
}

bool ga_rows_are_crowded(const ga_row_program *program)
{
    return live_bytes(program, true) > CROWDED_ITEM_BYTES;
}

const char *ga_fit_rows_to_gpu(ga_row_program *program)
{
    const bool strided = choose_facings(program) || program->is_strided;
    if (has_interleaved_planes(program))
        return "its planes are interleaved in memory";

    const int together = program->is_plane ? 1 : ga_rows_together(program);
    int64_t rows = ga_round_up(wanted_rows(program, strided), together);
    while (rows > 0 && !try_rows(program, rows, strided))
        rows = rows / 2 / together * together;
    if (rows == 0 || (!program->sweep && live_bytes(program, true) > MOST_ITEM_BYTES))
        return program->is_plane ? "its planes do not fit a work-group"
                                 : "its rows do not fit a work-group";
    program->groups = program->stacks_rows
                          ? ga_count_row_blocks(program)
                          : ga_divide_up(ga_stage_size(program->stage, GA_ROLE_KEPT), rows);
    return NULL;
}

/* Where a compute unit has room for few groups, memory would idle while they compute. Strided rows
 * gain nothing, and further ahead the cache drops too much. */
int64_t ga_rows_to_prefetch(const ga_row_program *program)
{
    enum { AHEAD_BYTES_PER_UNIT = 64 << 10 };
    const int least_bytes = (program->transforms->passes.points > 32 ? 24 : 33) << 10;
    const int64_t bytes = program->transform_count
                              ? program->rows * (int64_t)program->transforms->passes.length *
                                    ga_larger(program->transforms->lines, 1) *
                                    ga_dtype_bytes(program->complex_dtype) /
                                    program->transforms->passes.rows
                              : 0;
    const ga_statement *load = program->statements;
    if (program->fold.cores || program->stacks_rows || load->kind != GA_ROW_KEEP || load->strided ||
        load[program->statement_count - 1].strided || bytes < least_bytes)
        return 0;
    const int64_t groups = program->traits->compute_units * AHEAD_BYTES_PER_UNIT /
                           ga_larger(bytes, AHEAD_BYTES_PER_UNIT);
    return groups * program->rows;
}

/* ---- Registers ----
 *
 * NVIDIA's compiler sometimes takes a few registers more than would let another group share the
 * compute unit, and gives a loop of loads too few. These caps were measured on an H200; other
 * kernels lose up to 20% by one. Each function returns 0 for no cap. */

enum { LEAN = 64, AMPLE = 80, PAIRED = 96, HEAVY = 128 };

static int64_t bytes_of_points(const ga_row_program *program)
{
    return program->transforms->passes.points * ga_dtype_bytes(program->complex_dtype);
}

static bool is_smooth_c64(const ga_row_program *program)
{
    const ga_fft_passes *passes = &program->transforms->passes;
    return passes->size == passes->length && program->complex_dtype == GA_C64;
}

static int cap_for_loop(const ga_row_program *program)
{
    enum { LIGHT_FOLD_BYTES = 208 };
    const bool is_light = bytes_of_points(program) <= GA_FFT_LIGHT_ITEM_BYTES &&
                          live_bytes(program, true) <= LIGHT_FOLD_BYTES;
    return is_light && is_smooth_c64(program) ? AMPLE : 0;
}

/* With many points, two large groups share a unit only under a cap. */
static int cap_for_complex(const ga_row_program *program)
{
    enum { FEWEST_POINTS = 25, MOST_POINTS = 30, FEWEST_OTHERS = 16, MOST_LOCAL_BYTES = 88 << 10 };
    const int points = program->transforms->passes.points;
    const int64_t cap = ga_registers_in_group(2 * ga_round_up(program->group, GA_WARP));
    const bool can_pair = program->group > GA_GROUP_SIZE &&
                          program->scratch_bytes <= MOST_LOCAL_BYTES && points >= FEWEST_POINTS &&
                          points <= MOST_POINTS && cap >= 2 * points + FEWEST_OTHERS;
    return can_pair && program->alone.rows && ga_rows_together(program) == 1 ? (int)cap : 0;
}

static int cap_for_real(const ga_row_program *program)
{
    enum { SHORT = 128 };
    const ga_stage *stage = program->stage;
    const ga_fft_passes *passes = &program->transforms->passes;
    const int64_t bytes = bytes_of_points(program);
    const bool is_heavy = bytes > GA_FFT_LIGHT_ITEM_BYTES;
    const bool holds_one_row = 2 * live_bytes(program, false) <= 3 * bytes;
    if (program->group > GA_GROUP_SIZE)
        return 0;
    if (!is_heavy && passes->size > SHORT) {
        const bool is_correlation = !holds_one_row && ga_stage_count_cores(stage, GA_DO_FFT) == 3;
        return is_correlation && bytes == GA_FFT_LIGHT_ITEM_BYTES && is_smooth_c64(program) ? PAIRED
                                                                                            : 0;
    }
    if (!holds_one_row)
        return 0;
    return is_heavy                                                   ? HEAVY
           : ga_has_one_core(stage) && passes->size == passes->length ? LEAN
                                                                      : AMPLE;
}

static int cap_for_program(const ga_row_program *program)
{
    if (program->transform_count != 1 || program->is_plane || program->stacks_rows)
        return 0;
    const bool loops =
        program->fold.cores || ga_stage_count_axes(program->stage, GA_ROLE_SERIAL) > 0;
    return loops                            ? cap_for_loop(program)
           : program->transforms->has_pairs ? cap_for_real(program)
                                            : cap_for_complex(program);
}

int ga_cap_registers(const ga_chain *chain)
{
    const ga_row_program *first = chain->programs[0];
    if (!first->traits->is_nvidia)
        return 0;
    const int wanted = chain->count > 1 ? 0 : cap_for_program(first);

    return (int)ga_lesser(wanted, ga_registers_in_group(first->group));
}
