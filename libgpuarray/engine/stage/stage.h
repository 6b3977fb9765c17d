/* A stage: the part of a graph that one kernel computes, as a straight-line program over streams
 * that share one set of axes. Most instructions work on one element. The others are its cores.
 *
 * For example, y / max(abs2(y), axis 1) with y = fft(x) has the axes {rows, points} and the program
 *
 *     v0 = read(x)        v2 = abs2(v1)                      v4 = divide(v1, v3)
 *     v1 = fft(v0)        v3 = reduce(v2) along the points   store v4 */
#pragma once

#include "layout/value.h"
#include "recipe/node.h"

enum {
    GA_MAX_AXES = GA_MAX_RANK + 16,
    GA_MAX_STREAMS = 48,
    GA_MAX_SCALARS = 128,
    GA_MAX_INSTRUCTIONS = 512,
    GA_MAX_CORES = 48,
    GA_MAX_STORES = 12,
    GA_NONE = -1, /* no value, stream, axis or slot */
};

typedef uint64_t ga_stage_axes; /* a set of a stage's axes */
typedef uint64_t ga_streams;    /* a set of its streams */
typedef uint64_t ga_outputs;    /* a set of a job's outputs */
#define GA_BIT(member) ((uint64_t)1 << (member))

typedef enum ga_memory_kind {
    GA_MEMORY_NONE, /* the stream is an iota: its value is its own offset */
    GA_MEMORY_BOUND,
    GA_MEMORY_TEMPORARY,
    GA_MEMORY_TABLE,
    GA_MEMORY_FAULT,
    GA_MEMORY_SIGNALS,
} ga_memory_kind;

/* Names a buffer without holding it. The index is among those of its kind. */
typedef struct ga_memory {
    ga_memory_kind kind;
    int index;
} ga_memory;

static inline bool ga_memory_equal(ga_memory a, ga_memory b)
{
    return a.kind == b.kind && a.index == b.index;
}

/* Element k of an axis is read at (k + shift) modulo its extent. */
typedef struct ga_roll_of {
    int16_t guide; /* an iota stream that moves along just that axis */
    int16_t shift;
} ga_roll_of;

enum { GA_MAX_ROLLS = 3 };

typedef struct ga_stream {
    ga_memory memory;
    ga_dtype dtype;
    bool is_written;
    bool gathered;      /* a computed offset is added to each access */
    int16_t roll_count; /* if not 0, these make up all of that offset */
    ga_roll_of rolls[GA_MAX_ROLLS];
    ga_outputs overlaps; /* those with which an input may share bytes */
    double bytes; /* that the stage moves, for profiles; 0 in a stream that an emitter has added */
    int64_t offset, strides[GA_MAX_AXES];
} ga_stream;

typedef enum ga_instruction_kind {
    GA_DO_READ,     /* the element of stream `source` */
    GA_DO_READ_AT,  /* (offset): the element that lies so much further on */
    GA_DO_IOTA,     /* the offset of stream `source`, as i64 */
    GA_DO_WRITE_AT, /* (position, offset, value): scatter to stream `source` if position >= 0 */
    GA_DO_RAISE_AT, /* the same, keeping the greater */
    GA_DO_ADD_AT,   /* (position, value): add to that element of stream `source`, likewise */
    GA_DO_SCALAR,   /* scalar `source` */
    GA_DO_CALL,     /* op(operands) */

    /* The cores. Each is described by core `source`. */
    GA_DO_FFT,     /* (x): forward, and not scaled */
    GA_DO_REDUCE,  /* (x), or for argmin and argmax (x, its position) */
    GA_DO_SCAN,    /* (x) */
    GA_DO_SORT,    /* (x, its position) */
    GA_DO_FILTER,  /* (its node's inputs) */
    GA_DO_SHUFFLE, /* (an FFT or a scan, index): another element of the same line */
} ga_instruction_kind;

/* A value is the index of the instruction that gives it. Instructions have no padding, as they are
 * compared as bytes. */
typedef struct ga_instruction {
    const ga_op *op;
    int16_t kind, dtype, source, operand_count;
    int16_t operands[GA_MAX_OPERANDS];
} ga_instruction;

/* Either one of the job's numbers, which are bound at each run, or a constant of the plan. */
typedef struct ga_stage_scalar {
    int slot;
    ga_number constant;
} ga_stage_scalar;

/* Axes are sorted in this order. */
typedef enum ga_role {
    GA_ROLE_KEPT,
    GA_ROLE_REDUCED,
    GA_ROLE_LOADED, /* this and the next two are a tile's, or a matrix product's */
    GA_ROLE_STORED,
    GA_ROLE_CELL,
    GA_ROLE_FOLD,    /* rows that a row kernel takes in turn, and reduces */
    GA_ROLE_SERIAL,  /* the terms of a short reduction that each element has to itself */
    GA_ROLE_POINT,   /* along a row */
    GA_ROLE_ELEMENT, /* along a long row, of which a sweep takes every so many elements */
} ga_role;

#define GA_ROLE_BIT(role) (1U << (role))

/* For one axis of a filter's node: the stage's axes as they were lowered, and the first result. */
typedef struct ga_filtered_axis {
    int results;
    ga_stage_axes inputs;
    int64_t first;
} ga_filtered_axis;

/* A core's axes follow the stage's as those are split and rearranged. */
typedef struct ga_core {
    ga_instruction_kind kind;
    const ga_node *node;
    int value;

    ga_stage_axes outer;   /* those that choose the line that it works on */
    ga_stage_axes inputs;  /* those along that line, in its operand */
    ga_stage_axes outputs; /* and in its result */

    /* The elements of a reduction, a scan or a sort, the complex points of an FFT, or the elements
     * that a shuffle chooses from. */
    int64_t length;

    /* If `step` is not 0, a shuffle's index is known to be first + step * k along its output axis,
     * or just `first` if it has none; with `wraps`, modulo the length. A sort's results begin at
     * the rank `first`. */
    int64_t first, step;
    bool wraps;

    bool takes_twins; /* a real FFT transforms two rows as one */
    bool merges;      /* a reduction's operand stands for a stream of reducers' states */

    ga_filtered_axis filtered[GA_MAX_FIR_AXES];
} ga_core;

typedef struct ga_store {
    int stream, value;
    int64_t places; /* that a scatter's positions choose from */
} ga_store;

typedef struct ga_stage {
    int rank;
    int64_t shape[GA_MAX_AXES];
    ga_role roles[GA_MAX_AXES];
    bool full; /* something did not fit the arrays below, and the stage is of no use */

    int store_count, core_count, stream_count, scalar_count, instruction_count;
    ga_store stores[GA_MAX_STORES];
    ga_core cores[GA_MAX_CORES];
    ga_stream streams[GA_MAX_STREAMS];
    ga_stage_scalar scalars[GA_MAX_SCALARS];
    ga_instruction instructions[GA_MAX_INSTRUCTIONS];
} ga_stage;

/* ---- Building. What is there already is not added again. ---- */

/* Copies what is in use, which is far less than the whole. */
void ga_stage_copy(ga_stage *to, const ga_stage *from);

int ga_stage_add_axis(ga_stage *stage, int64_t extent, ga_role role);

/* A new stream, at offset 0 and with no strides, for the caller to fill in. */
int ga_stage_add_stream(ga_stage *stage, ga_memory memory, ga_dtype dtype);
int ga_stage_add_iota(ga_stage *stage);
int ga_stage_share_stream(ga_stage *stage, const ga_stream *stream);

int ga_stage_emit(ga_stage *stage, ga_instruction_kind kind, ga_dtype dtype, int source,
                  const int *operands, int operand_count);
int ga_stage_read(ga_stage *stage, int stream);
int ga_stage_scalar_at(ga_stage *stage, ga_dtype dtype, int slot);
int ga_stage_constant(ga_stage *stage, ga_dtype dtype, ga_value value);
int ga_stage_call(ga_stage *stage, const ga_op *op, ga_dtype dtype, const int *operands, int count);
int ga_stage_cast(ga_stage *stage, int value, ga_dtype dtype);

/* A built-in operation whose result has the dtype of `a`. A unary one has GA_NONE for `b`. */
int ga_stage_apply(ga_stage *stage, ga_op_id op, int a, int b);

/* A core that has no instruction yet, and then that instruction. */
ga_core *ga_stage_add_core(ga_stage *stage, ga_instruction_kind kind, const ga_node *node);
int ga_stage_finish_core(ga_stage *stage, ga_core *core, ga_dtype dtype, const int *operands,
                         int count);

/* Makes a stream's element a core's only operand. That value then follows the core's own, which
 * nothing minds that stops at cores. */
void ga_core_read_from(ga_stage *stage, const ga_core *core, int stream);

/* Drops the other cores, whose results nothing may need any longer. */
void ga_stage_keep_cores(ga_stage *stage, uint64_t cores);

/* ---- Asking ---- */

static inline ga_dtype ga_stage_dtype(const ga_stage *stage, int value)
{
    return (ga_dtype)stage->instructions[value].dtype;
}

static inline bool ga_instruction_has_stream(const ga_instruction *instruction)
{
    return instruction->kind < GA_DO_SCALAR;
}

/* NULL if the value is not a core's result. */
static inline const ga_core *ga_stage_core_of(const ga_stage *stage, int value)
{
    const ga_instruction *instruction = &stage->instructions[value];
    return instruction->kind >= GA_DO_FFT ? &stage->cores[instruction->source] : NULL;
}

static inline int ga_core_operand(const ga_stage *stage, const ga_core *core, int operand)
{
    return stage->instructions[core->value].operands[operand];
}

/* Whether they have the same memory, dtype and strides. */
bool ga_streams_lie_alike(const ga_stage *stage, const ga_stream *a, const ga_stream *b);

/* Whether an i64 value is a constant of the plan, and if so which. */
bool ga_stage_is_constant(const ga_stage *stage, int value, int64_t *constant);

int ga_stage_count_cores(const ga_stage *stage, ga_instruction_kind kind);

/* Whether it draws random numbers. */
bool ga_stage_is_random(const ga_stage *stage);

/* The stream of the first store, which is the only one in most stages. */
static inline int ga_stage_out(const ga_stage *stage)
{
    return stage->stores[0].stream;
}

/* `needed` marks some values. This adds those that they are computed from, going no further back
 * than a core, or than a value that `given` marks, if that is not NULL. */
void ga_stage_trace(const ga_stage *stage, const bool *given, bool *needed);

/* The streams that `output` is computed from, back to the cores and to the value `input`, if any.
 */
ga_streams ga_stage_streams_of(const ga_stage *stage, int input, int output);

/* The streams of the stores, with those that they read after the last core. */
ga_streams ga_stage_store_streams(const ga_stage *stage);

/* The cores from whose results a value is computed with no other core between, as a set. */
uint64_t ga_stage_cores_behind(const ga_stage *stage, int value);

/* The axes that have more than one element, those along which a stream moves, and those along which
 * a value may change. */
ga_stage_axes ga_stage_long_axes(const ga_stage *stage);
ga_stage_axes ga_stream_axes(const ga_stage *stage, int stream);
ga_stage_axes ga_value_axes(const ga_stage *stage, int value);

ga_stage_axes ga_stage_axes_with(const ga_stage *stage, ga_role role);
void ga_stage_set_roles(ga_stage *stage, ga_stage_axes axes, ga_role role);
int64_t ga_stage_extent(const ga_stage *stage, ga_stage_axes axes); /* the product of theirs */

static inline int ga_axis_count(ga_stage_axes axes)
{
    return __builtin_popcountll(axes);
}

/* GA_NONE if the set is empty. */
static inline int ga_first_axis(ga_stage_axes axes)
{
    return axes ? __builtin_ctzll(axes) : GA_NONE;
}

/* Roughly, how many bytes of an array a stream walks through. */
double ga_stage_stream_bytes(const ga_stage *stage, int stream);

/* The elements from a stream's lowest offset to its highest. */
double ga_stream_reach(const ga_stage *stage, int stream);

/* Of these streams, the array with the most bytes, which decides how memory is best walked; or
 * GA_NONE. A gathered one counts only if it moves along some axis. */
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

/* Of a set of axes that is not empty, the first with the greatest extent. */
int ga_stage_longest_axis(const ga_stage *stage, ga_stage_axes axes);

/* ---- Rearranging the axes ---- */

/* Makes `axis` count blocks of `inner` steps, and returns a new last axis for those steps. */
int ga_stage_split_axis(ga_stage *stage, int axis, int64_t inner);
void ga_stage_move_axis(ga_stage *stage, int from, int to);

/* Makes `axis` stand for all of a set, of which no stream moves along more than one. It gets the
 * greatest of their extents, and the others are left to be removed. */
void ga_stage_overlay_axes(ga_stage *stage, ga_stage_axes axes, int axis);

/* Lays a new stream out densely along the axes of these roles: in the order of the stream `model`,
 * if there is one, and else in C order with the axis `innermost`, if there is one, last. */
void ga_stage_pack(ga_stage *stage, int stream, unsigned roles, int model, int innermost);

/* Zeroes the other streams' strides, so that they keep no axes apart. */
void ga_stage_keep_streams(ga_stage *stage, ga_streams streams);

/* In a stage whose cores are all reductions, makes one axis of any two that are reduced together
 * and that continue each other in every stream. */
void ga_stage_merge_reduced_axes(ga_stage *stage);

/* Brings the axes to their canonical form: sorted by role, then from the slowest to the fastest of
 * the stream `key` (if any), which walks them forwards, and merged where all streams allow. Axes of
 * extent 1 go, except that each of the roles `wanted` keeps or gets one. From GA_ROLE_FOLD on,
 * axes are only sorted. */
void ga_stage_canonicalise_axes(ga_stage *stage, int key, unsigned wanted);
