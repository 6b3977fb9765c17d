/* A stage: the part of a graph that is computed in one go, as a straight-line program over streams
 * that share one set of axes. Up to three cores stand among its values: a scan, or a reduction of
 * up to two FFTs. */
#pragma once

#include "layout/value.h"
#include "recipe/node.h"

enum {
    GA_MAX_AXES = GA_MAX_RANK + 16,
    GA_MAX_STREAMS = 48,
    GA_MAX_NUMBERS = 128,
    GA_MAX_INSTRUCTIONS = 512,
    GA_MAX_CORES = 3,
    GA_NONE = -1, /* no value, stream, axis or slot */
};

typedef enum ga_memory_kind {
    GA_MEMORY_NONE, /* the stream only counts */
    GA_MEMORY_BOUND,
    GA_MEMORY_TEMPORARY,
    GA_MEMORY_TABLE,
    GA_MEMORY_FAULT,
} ga_memory_kind;

/* Names a buffer without holding it. The index is among those of its kind. */
typedef struct ga_memory {
    ga_memory_kind kind;
    int index;
} ga_memory;

typedef struct ga_stream {
    ga_memory memory;
    ga_dtype dtype;
    bool overlaps_out; /* it may share bytes with the job's output */
    bool gathered;     /* it is read at computed offsets */
    double bytes;      /* that the stage moves, for profiles; 0 in a stream that a core has added */
    int64_t offset, strides[GA_MAX_AXES];
} ga_stream;

typedef uint64_t ga_streams; /* a set of them */
#define GA_STREAM_BIT(stream) ((ga_streams)1 << (stream))

typedef enum ga_instruction_kind {
    GA_DO_READ,     /* the element of stream `source` */
    GA_DO_READ_AT,  /* its element at (offset) */
    GA_DO_COUNT,    /* the offset of stream `source`, as i64 */
    GA_DO_NUMBER,   /* number `source` */
    GA_DO_CALL,     /* op(operands) */
    GA_DO_CORE,     /* the result of core `source` */
    GA_DO_WRITE_AT, /* (position, offset, value): scatter to stream `source` if position >= 0 */
    GA_DO_RAISE_AT, /* the same, keeping the greater */
} ga_instruction_kind;

/* A value is the index of the instruction that gives it. Instructions have no padding, as they are
 * compared as bytes. */
typedef struct ga_instruction {
    const ga_op *op;
    uint64_t op_serial;
    int16_t kind, dtype, source, operand_count;
    int16_t operands[GA_MAX_OPERANDS];
} ga_instruction;

/* Either one of the job's numbers, which are bound at each run, or a constant of the plan. */
typedef struct ga_stage_number {
    int slot;
    ga_number constant;
} ga_stage_number;

/* Axes are sorted in this order. */
typedef enum ga_role {
    GA_ROLE_KEPT,
    GA_ROLE_REDUCED,
    GA_ROLE_LOADED, /* this and the next two are a tile's */
    GA_ROLE_STORED,
    GA_ROLE_CELL,
    GA_ROLE_FOLD,
    GA_ROLE_POINT, /* along a scan or an FFT */
    GA_ROLE_ELEMENT,
} ga_role;

#define GA_ROLE_BIT(role) (1U << (role))

typedef struct ga_core {
    const ga_node *node;
    int input, output; /* values */

    /* A scan or an FFT takes its input along one axis. Its output, from element `first_output`,
     * lies along another, or for a scan along the same. */
    int input_axis, output_axis;
    int64_t first_output;

    int64_t reduced_count; /* elements for each result, or for a scan's last */
    int position_stream;   /* counts the reduced elements, for argmin and argmax */
} ga_core;

typedef struct ga_stage {
    int rank;
    int64_t shape[GA_MAX_AXES];
    ga_role roles[GA_MAX_AXES];

    int out, result; /* the stream that is written, and its value */
    bool full;       /* something did not fit the arrays below, and the stage is of no use */

    int core_count, stream_count, number_count, instruction_count;
    ga_core cores[GA_MAX_CORES]; /* the last to run comes first */
    ga_stream streams[GA_MAX_STREAMS];
    ga_stage_number numbers[GA_MAX_NUMBERS];
    ga_instruction instructions[GA_MAX_INSTRUCTIONS];
} ga_stage;

/* ---- Building. What is there already is not added again. ---- */

int ga_stage_add_axis(ga_stage *stage, int64_t extent, ga_role role);

/* A new stream, at offset 0 and with no strides, for the caller to fill in. */
int ga_stage_add_stream(ga_stage *stage, ga_memory memory, ga_dtype dtype);
int ga_stage_add_count(ga_stage *stage);
int ga_stage_share_stream(ga_stage *stage, const ga_stream *stream);

int ga_stage_emit(ga_stage *stage, ga_instruction_kind kind, ga_dtype dtype, int source,
                  const int *operands, int operand_count);
int ga_stage_read(ga_stage *stage, int stream);
int ga_stage_number_at(ga_stage *stage, ga_dtype dtype, int slot);
int ga_stage_constant(ga_stage *stage, ga_dtype dtype, ga_value value);
int ga_stage_call(ga_stage *stage, const ga_op *op, ga_dtype dtype, const int *operands, int count);
int ga_stage_cast(ga_stage *stage, int value, ga_dtype dtype);

/* A built-in operation whose result has the dtype of `a`. A unary one has GA_NONE for `b`. */
int ga_stage_apply(ga_stage *stage, ga_op_id op, int a, int b);

/* ---- Asking ---- */

static inline ga_dtype ga_stage_dtype(const ga_stage *stage, int value)
{
    return (ga_dtype)stage->instructions[value].dtype;
}

bool ga_instruction_has_stream(const ga_instruction *instruction);

/* Marks the values that `output` is computed from, going no further back than `input`. */
void ga_stage_trace(const ga_stage *stage, int input, int output, bool *needed);
ga_streams ga_stage_streams_of(const ga_stage *stage, int input, int output);

/* Roughly, how many bytes of an array a stream walks through. */
double ga_stage_stream_bytes(const ga_stage *stage, int stream);

/* Of these streams, the array with the most bytes, which decides how memory is best walked; or
 * GA_NONE. */
int ga_stage_main_stream(const ga_stage *stage, ga_streams streams);

/* Of the axes before `end`, the one with the stream's least stride above 0, or GA_NONE. */
int ga_stage_fastest_axis(const ga_stage *stage, int stream, int end);

/* The product of the extents of the axes with this role, and how many there are. */
int64_t ga_stage_size(const ga_stage *stage, ga_role role);
int ga_stage_count_axes(const ga_stage *stage, ga_role role);

/* Whether these streams walk an axis and the next as they would a single one. */
bool ga_stage_continues(const ga_stage *stage, ga_streams streams, int axis);

/* The longest run, a power of two up to `most`, in which a stream is consecutive and aligned along
 * an axis. A short line must also hold a whole number of runs. */
int ga_stage_aligned_run(const ga_stage *stage, int stream, int axis, int most);

/* ---- Rearranging the axes ---- */

/* Makes `axis` count blocks of `inner` steps, and returns a new last axis for those steps. */
int ga_stage_split_axis(ga_stage *stage, int axis, int64_t inner);
void ga_stage_move_axis(ga_stage *stage, int from, int to);

/* Lays a new stream out densely along the axes of these roles: in the order of the stream `model`,
 * if there is one, and else in C order with the axis `innermost`, if there is one, last. */
void ga_stage_pack(ga_stage *stage, int stream, unsigned roles, int model, int innermost);

/* Zeroes the other streams' strides, so that they keep no axes apart. */
void ga_stage_keep_streams(ga_stage *stage, ga_streams streams);

/* Brings the axes to their canonical form: sorted by role, then from the slowest to the fastest of
 * the stream `key` (if any), which walks them forwards, and merged where all streams allow. Axes of
 * extent 1 go, except that each of the roles `wanted` keeps or gets one. */
void ga_stage_tidy(ga_stage *stage, int key, unsigned wanted);
