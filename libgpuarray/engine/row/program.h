/* A row program: a stage whose rows stay on the chip from their loads to their stores. The stage's
 * instructions are cut into phases at its cores, and values pass from one statement to the next in
 * arrays that hold a row each. A row may also be a small plane.
 *
 * For example, y / max(abs2(y), axis 1) with y = fft(x) becomes
 *
 *     a0 = phase(read x)     a2 = phase(abs2 of a1)     store phase(a1 / a3)
 *     a1 = fft(a0)           a3 = max(a2), one value for each row */
#pragma once

#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/fft/method.h"

enum {
    GA_MAX_TRANSFORMS = 4, /* of different lengths in one kernel */
    GA_MAX_STATEMENTS = 80,
    GA_MAX_ARRAYS = 112,
    GA_MAX_STATEMENT_ARRAYS = 16,
    GA_MAX_SERIAL_TERMS = 32,
};

typedef enum ga_layout_kind {
    GA_LAYOUT_PLAIN,   /* a line's work-items take its runs in turn */
    GA_LAYOUT_FFT,     /* as a pass of a transform takes or leaves its points */
    GA_LAYOUT_FLAT,    /* all of a tile's work-items take the runs of all its lines in turn */
    GA_LAYOUT_STACKED, /* each of a group's work-items takes the same runs of all its rows */
} ga_layout_kind;

/* Where an array keeps the elements along one axis of the stage. It has room for `capacity`
 * elements of each line, and element k of the axis is number first + step * k among those. So a
 * crop, a flip or a roll of an array is the same array in another layout. Compared as bytes. */
typedef struct ga_row_layout {
    int kind;
    int axis;      /* GA_NONE if there is one value for each row */
    int line_axis; /* a plane's other axis, or GA_NONE */
    int capacity, run;
    int transform, radix; /* of an FFT's layout */
    int has_nyquist;
    int splits_pairs; /* the two samples of a point are not neighbours, so each has a slot */
    int wraps;
    int64_t first, step;
} ga_row_layout;

typedef struct ga_row_array {
    ga_row_layout layout;
    ga_dtype dtype;
    int value;          /* a core's result that it holds, or GA_NONE */
    int states_of;      /* or the core whose states it holds */
    int born, last_use; /* statements */
    int cell;           /* on a CPU: its part of the work-item's memory */
} ga_row_array;

typedef enum ga_statement_kind {
    /* Phases, by what becomes of their values. The numbers are those of kernels/row/row.cl. */
    GA_ROW_KEEP,   /* they are held in arrays */
    GA_ROW_STORE,  /* the one value is written to memory */
    GA_ROW_SERIAL, /* it is reduced along a short axis, into an array */
    GA_ROW_FOLD,   /* it goes into states, which last from one row to the next */

    GA_ROW_FINISH, /* a fold's states become results, or are written for a second launch */
    GA_ROW_FFT,
    GA_ROW_REDUCE,
    GA_ROW_SCAN,
    GA_ROW_EXCHANGE, /* (array) or (array, indices): moves elements into another layout */
} ga_statement_kind;

typedef struct ga_statement {
    ga_statement_kind kind;
    ga_row_layout layout; /* of its outputs, or of what it reduces */
    int subject;          /* a core or a store */
    int input_count, output_count, value_count;
    int16_t inputs[GA_MAX_STATEMENT_ARRAYS], outputs[GA_MAX_STATEMENT_ARRAYS];

    /* Of a phase. */
    int16_t input_values[GA_MAX_STATEMENT_ARRAYS], values[GA_MAX_STATEMENT_ARRAYS];
    ga_streams streams;
    bool pads; /* its first array has zeros past the axis's end, for a transform */

    /* Neighbouring work-items or lanes take neighbouring lines, not neighbouring elements. For an
     * FFT or an exchange the first flag is about its input, and the second about its output. */
    bool strided_input, strided;
    int pitch; /* on a GPU, for an FFT or an exchange: the elements of local memory for each line */
} ga_statement;

typedef struct ga_row_transform {
    ga_fft_passes passes;
    bool has_pairs; /* for some of its uses */
    int lines;      /* the most that a plane has of it */

    int table; /* a stream */
} ga_row_transform;

/* What makes a stage one sweep of a long transform. */
typedef struct ga_sweep {
    /* For a phase along the axis of GA_ROLE_ELEMENT: an iota of the elements of the whole
     * transform, and their count. */
    int element_stream;
    int64_t elements;

    /* Point k is multiplied by the root of `whole_length` to the power k * (the column's iota).
     * That length is 0 if the sweep has no twiddles. */
    int column_stream;
    int64_t whole_length;
    bool twiddles_input;

    /* If not 0, the elements are frequencies of a real signal of this length, and those past the
     * middle stand for their mirror images. The signal's high digit has `real_factor` values. */
    int64_t real_length, real_factor;
} ga_sweep;

/* Reductions over rows. A work-group takes rows `chunk + step * chunks` in turn. */
typedef struct ga_fold {
    uint64_t cores;
    bool is_plain;   /* every state is a bare value */
    bool is_partial; /* a second launch merges the states of the chunks */
    int64_t rows, limit;
    int row_stream; /* an iota of the folded axis, if `is_partial` */
    int states[GA_MAX_CORES];
} ga_fold;

typedef struct ga_row_program {
    const ga_traits *traits;
    ga_stage *stage;
    const ga_sweep *sweep; /* or NULL */
    const char *why;       /* as the planner's */
    ga_fold fold;
    bool is_plane;

    /* Chosen before the statements. */
    int set_group; /* on a GPU, the size that the group must have; or 0 */
    int dilution;  /* on a GPU, a row has this many times its usual work-items */
    ga_dtype complex_dtype;
    int transform_count;
    ga_row_transform transforms[GA_MAX_TRANSFORMS];
    int items;           /* on a GPU: the work-items of a row, or of a plane */
    ga_fft_choice alone; /* on a GPU, if the kernel has one transform */
    int plain_run;       /* the elements in a plain layout's run */
    bool is_strided;     /* with no FFT: the rows lie side by side in memory */

    int statement_count, array_count, loop_end; /* the statements before that are a fold's loop */
    ga_statement statements[GA_MAX_STATEMENTS];
    ga_row_array arrays[GA_MAX_ARRAYS];
    bool full;
    bool stacks_rows; /* some statement has a stacked layout */

    /* Chosen after them. */
    int rows, group; /* of a work-group */
    int64_t groups;
    int64_t scratch_bytes; /* on a GPU, of local memory; on a CPU, of each cell */
    int lanes, cells;      /* on a CPU */
} ga_row_program;

/* ---- The steps, in their order. Each returns why the stage is no row program, or NULL. ---- */

/* Gives each axis its role. A fold's axes get GA_ROLE_REDUCED. */
const char *ga_find_rows(ga_stage *stage);

/* For a stage whose axes are canonical. */
const char *ga_choose_transforms(ga_row_program *program);
const char *ga_schedule_rows(ga_row_program *program);
const char *ga_fit_rows_to_gpu(ga_row_program *program);
const char *ga_fit_rows_to_cpu(ga_row_program *program);

/* Those three for the device's style, with as many work-items to a row as it needs. */
const char *ga_choose_geometry(ga_row_program *program);

/* Whether a GPU's work-items would hold so much that a row should have more of them. */
bool ga_rows_are_crowded(const ga_row_program *program);

/* All the steps but the first, for a stage that has its roles. */
ga_status ga_plan_rows(ga_planner *planner, ga_stage *stage, const ga_sweep *sweep);

/* ---- Asking ---- */

/* The last of the axes that count rows, once the axes are canonical. */
static inline int ga_row_axis(const ga_stage *stage)
{
    return ga_stage_count_axes(stage, GA_ROLE_KEPT) - 1;
}

/* The axes along the rows. */
static inline ga_stage_axes ga_line_axes(const ga_stage *stage)
{
    return ga_stage_axes_with(stage, GA_ROLE_POINT) | ga_stage_axes_with(stage, GA_ROLE_ELEMENT);
}

static inline bool ga_core_is_serial(const ga_stage *stage, const ga_core *core)
{
    return core->inputs & ga_stage_axes_with(stage, GA_ROLE_SERIAL);
}

/* Those of the axes along the rows that a store's values or a core's operands lie along. */
ga_stage_axes ga_store_domain(const ga_stage *stage, const ga_store *store);
ga_stage_axes ga_core_domain(const ga_stage *stage, const ga_core *core);

bool ga_stage_is_plane(const ga_stage *stage);

/* In a sweep, the axis of the digit along which a stream of the user's moves, or GA_NONE. */
static inline int ga_digit_axis(const ga_stage *stage, int stream)
{
    return ga_first_axis(ga_stream_axes(stage, stream) & ga_stage_axes_with(stage, GA_ROLE_POINT));
}

/* Whether an FFT takes real samples or gives them. */
static inline bool ga_core_is_real(const ga_stage *stage, const ga_core *fft)
{
    return !ga_dtype_is_complex(ga_stage_dtype(stage, fft->value)) ||
           !ga_dtype_is_complex(ga_stage_dtype(stage, ga_core_operand(stage, fft, 0)));
}

/* The index of an FFT's transform, or their count if it has none yet. */
int ga_find_transform(const ga_row_program *program, const ga_core *fft);

/* 2 if some transform takes twins, and else 1. */
int ga_rows_together(const ga_row_program *program);

/* Whether a stream is faster from line to line than along `axis`. */
bool ga_stream_is_strided(const ga_stage *stage, int stream, int axis, int line_axis);

/* Whether that holds of a transform's main input, or of the stage's output. */
bool ga_has_strided_end(const ga_stage *stage, const ga_core *fft);

/* Apart from shuffles, such as a crop of its result. */
static inline bool ga_has_one_core(const ga_stage *stage)
{
    return stage->core_count - ga_stage_count_cores(stage, GA_DO_SHUFFLE) == 1;
}

static inline bool ga_layout_is_moved(const ga_row_layout *layout)
{
    return layout->first != 0 || layout->step != 1;
}

static inline bool ga_statement_is_phase(const ga_statement *statement)
{
    return statement->kind <= GA_ROW_FOLD;
}

/* The groups that it takes if each has neighbours on the last axis of rows. */
static inline int64_t ga_count_row_blocks(const ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    const int64_t side_by_side = stage->shape[ga_row_axis(stage)];
    return ga_stage_size(stage, GA_ROLE_KEPT) / side_by_side *
           ga_divide_up(side_by_side, program->rows);
}

/* A sweep's stage still has the streams of the others. */
ga_streams ga_used_streams(const ga_row_program *program);

/* Whether some of the layout's room holds no element of its axis. */
bool ga_layout_is_masked(const ga_row_program *program, const ga_row_layout *layout);

/* The bytes of a value in a kernel, where a half is a float. */
static inline int64_t ga_value_bytes(ga_dtype dtype)
{
    return ga_dtype_bytes(dtype == GA_F16 ? GA_F32 : dtype);
}

/* The bytes of an array's element, which may be a state. */
int64_t ga_element_bytes(const ga_row_program *program, const ga_row_array *array);
