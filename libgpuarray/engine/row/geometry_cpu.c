/* Fits a row program to a CPU. A work-item takes bundles of eight rows, with a row in each lane of
 * a vector; or one row, if that is long and contiguous and needs no transform or scan. Its arrays
 * lie in cells of private memory, which are used again once their arrays are dead. */
#include "base/integer.h"
#include "engine/row/layouts.h"
#include "runtime/device/knobs.h"

enum {
    LANES = 8,
    SHORTEST_LONE_ROW = 128,
    BUNDLES_BYTES = 256 << 10, /* of one array, within the second-level cache */
    MOST_CELL_BYTES = 600 << 10,
    MOST_PRIVATE_BYTES = 2 << 20,
};

/* A phase that has only arrays to read runs across the rows, where they need no transposing. */
static bool runs_across(const ga_row_program *program, const ga_statement *phase)
{
    const ga_stage *stage = program->stage;
    const ga_row_layout *layout = &phase->layout;
    if (layout->axis == GA_NONE || phase->kind == GA_ROW_FOLD)
        return true;
    if (program->lanes == 1)
        return false;

    const int stream = ga_stage_main_stream(stage, phase->streams);
    if (ga_stream_is_strided(stage, stream, layout->axis, GA_NONE))
        return true;
    const bool has_rows = stream != GA_NONE && ga_stream_axes(stage, stream) & ~ga_line_axes(stage);
    return phase->kind == GA_ROW_KEEP && phase->input_count > 0 && !has_rows;
}

static int choose_lanes(const ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    bool is_alone = program->transform_count == 0 && !program->is_strided && !program->fold.cores &&
                    ga_stage_count_cores(stage, GA_DO_SCAN) == 0;
    for (int axis = 0; axis < stage->rank; axis++)
        is_alone &= stage->roles[axis] != GA_ROLE_POINT || stage->shape[axis] >= SHORTEST_LONE_ROW;
    return is_alone ? 1 : LANES;
}

/* With room for Nyquist's point, and for transposes of eight elements at a time. */
static int64_t bundle_bytes(const ga_row_program *program, const ga_row_array *array)
{
    const ga_row_layout *layout = &array->layout;
    const ga_fft_passes *passes = &program->transforms[layout->transform].passes;
    const bool is_transformed = layout->kind == GA_LAYOUT_FFT && passes->rows == 1;
    const int parts = layout->run * (1 + layout->splits_pairs);
    const int64_t elements = is_transformed ? (int64_t)passes->size * parts : layout->capacity;
    return (elements + (int64_t)(LANES + 1) * parts) * program->lanes *
           ga_element_bytes(program, array);
}

/* A transform and a scan work in place. A phase may write over an input that lies alike, as it
 * copies each block in before it copies the results out. */
static bool can_overwrite(const ga_statement *statement, const ga_row_array *input,
                          const ga_row_array *output)
{
    if (!ga_statement_is_phase(statement))
        return statement->kind == GA_ROW_FFT || statement->kind == GA_ROW_SCAN;
    return ga_value_bytes(input->dtype) == ga_value_bytes(output->dtype) &&
           ga_dtype_is_complex(input->dtype) == ga_dtype_is_complex(output->dtype);
}

static bool is_cell_free(const ga_row_program *program, int cell, const ga_row_array *wanting)
{
    for (const ga_row_array *array = program->arrays;
         array < program->arrays + program->array_count; array++)
        if (array->cell == cell &&
            (array->last_use > wanting->born || array->born == wanting->born ||
             (array->last_use == wanting->born &&
              !can_overwrite(&program->statements[wanting->born], array, wanting))))
            return false;
    return true;
}

static void assign_cell(ga_row_program *program, const ga_statement *statement, ga_row_array *array)
{
    int cell = 0;
    if (statement->input_count > 0)
        cell = (int)ga_larger(program->arrays[statement->inputs[0]].cell, 0);
    if (!is_cell_free(program, cell, array))
        for (cell = 0; !is_cell_free(program, cell, array);)
            cell++;
    array->cell = cell;
    program->cells = (int)ga_larger(program->cells, cell + 1);
    program->scratch_bytes = ga_larger(program->scratch_bytes, bundle_bytes(program, array));
}

/* Returns the bytes of a fold's states, which lie outside the cells. */
static int64_t assign_cells(ga_row_program *program)
{
    int64_t state_bytes = 0;
    for (int k = 0; k < program->array_count; k++)
        program->arrays[k].cell = GA_NONE;
    for (int k = 0; k < program->statement_count; k++) {
        const ga_statement *statement = &program->statements[k];
        for (int output = 0; output < statement->output_count; output++) {
            ga_row_array *array = &program->arrays[statement->outputs[output]];
            if (array->states_of != GA_NONE)
                state_bytes += bundle_bytes(program, array);
            else if (array->layout.axis != GA_NONE)
                assign_cell(program, statement, array);
        }
    }
    program->scratch_bytes = ga_round_up(program->scratch_bytes, (int64_t)LANES * 16);
    return state_bytes;
}

const char *ga_fit_rows_to_cpu(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    program->lanes = choose_lanes(program);
    bool walks_across = false;
    for (ga_statement *phase = program->statements;
         phase < program->statements + program->statement_count; phase++) {
        phase->strided = ga_statement_is_phase(phase) && runs_across(program, phase);
        walks_across |= phase->strided && phase->layout.axis != GA_NONE &&
                        ga_stream_is_strided(stage, ga_stage_main_stream(stage, phase->streams),
                                             phase->layout.axis, GA_NONE);
    }
    const int64_t state_bytes = assign_cells(program);
    const int64_t cell_bytes = ga_larger(program->scratch_bytes, 1);
    const int together = ga_rows_together(program);
    if (cell_bytes > MOST_CELL_BYTES ||
        together * (program->cells * cell_bytes + state_bytes) > MOST_PRIVATE_BYTES)
        return "its rows do not fit the cache";

    /* More bundles make longer runs across the rows. The cells' padding does not count. */
    const int most = ga_knob_value(program->traits->tuning, GA_KNOB_CPU_FFT_BUNDLES);
    const int64_t fitting = (BUNDLES_BYTES + BUNDLES_BYTES / 8) / cell_bytes;
    const int64_t bundles =
        walks_across && !program->fold.cores ? ga_pow2_below(ga_lesser(fitting, most)) : 1;

    program->rows = (int)ga_larger(bundles, together) * program->lanes;
    program->group = 1;
    program->groups = ga_count_row_blocks(program);
    return NULL;
}
