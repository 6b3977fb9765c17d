/* What every stage's kernel stands on: its arguments, and cursors over its axes.
 *
 * A stage has RANK axes and STREAMS streams. A stream is an array, or a mere count, with a stride
 * along each axis; stream 0 is the output. A cursor holds each stream's offset at one place of the
 * stage, where a run of elements (its lanes) begins. The kernel moves cursors about, and the
 * generated expressions `load`, `middle` and `store` compute the run at a cursor.
 *
 *   GROUP                 work-items in a group
 *   CAPS_REGISTERS        if set, the build's cap on registers must hold
 *   WIDE                  index in 64 bits
 *   MAGIC                 divide by multiplying
 *   NUMBER_WORDS          room for the expressions' numbers
 *   MEMORIES(X)           the streams that are arrays
 *   ZERO_AXES, UNIT_AXES  for each stream, the axes known to have stride 0 or 1, as bits
 *   COUNTS                the kernel's own counts, which follow the extents */

#define UNROLL _Pragma("unroll")
#define UNROLL_EIGHT _Pragma("unroll 8")
#define NO_UNROLL _Pragma("unroll 1")

/* Mesa does not count the copy of a struct as a read. If an unrolled loop with no branch fills one
 * and copies it, all stores but the last are dropped, unless its members are marked with this. */
#ifdef GA_MESA
#define COPIED volatile
#else
#define COPIED
#endif

#if WIDE
typedef long index_t;
#else
typedef int index_t;
#endif

typedef struct {
    long start[STREAMS]; /* an array's in bytes, a count's in elements */
    ulong number[NUMBER_WORDS];
    index_t extent[RANK + COUNTS];
    index_t stride[STREAMS][RANK];
#if MAGIC
    uint multiplier[RANK + COUNTS], shift[RANK + COUNTS];
#endif
} arguments;

typedef struct {
    arguments given;
    global uchar *base[STREAMS];
} stage;

typedef struct {
    index_t at[STREAMS];
    int first, end; /* the lanes that exist, where a run is not whole */
} cursor;

#define DECLARE_MEMORY(k) , global uchar *memory##k
#define BIND_MEMORY(k) bound.base[k] = memory##k + given.start[k];

/* NVIDIA's assembler ignores a cap on registers in a kernel that declares its group's size. */
#if CAPS_REGISTERS
#define GROUP_ATTRIBUTE
#else
#define GROUP_ATTRIBUTE __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif

/* Defines the kernel, which runs `body(const stage *, ...)`. */
#define STAGE_KERNEL(name) \
    kernel GROUP_ATTRIBUTE void name(const arguments given MEMORIES(DECLARE_MEMORY))

/* Mesa skips roundings, as in (long)(float)n, unless a kernel has an addition of floats. */
#define KEEP_ROUNDINGS (void)((float)ITEM_ID + 1)

#define OPEN_STAGE(s)     \
    KEEP_ROUNDINGS;       \
    stage bound;          \
    bound.given = given;  \
    MEMORIES(BIND_MEMORY) \
    const stage *const s = &bound

#define MEMORY(k, type) ((global type *)s->base[k])
#define FAULT MEMORY(FAULT_STREAM, long)
#define EXTENT(axis) (s->given.extent[axis])
#define GROUP_ID ((index_t)get_group_id(0))
#define ITEM_ID ((int)get_local_id(0))

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* n / EXTENT(by), for n >= 0. */
INLINE index_t quotient(const stage *s, index_t n, const int by)
{
#if MAGIC
    return (mul_hi((uint)n, s->given.multiplier[by]) + (uint)n) >> s->given.shift[by];
#else
    return (ulong)n / (ulong)EXTENT(by);
#endif
}

/* Divides *n by EXTENT(by), and returns the remainder. */
INLINE index_t take_digit(const stage *s, index_t *n, const int by)
{
    const index_t whole = *n;
    *n = quotient(s, whole, by);
    return whole - *n * EXTENT(by);
}

INLINE index_t stride_of(const stage *s, const int stream, const int axis)
{
    const uint zero[] = {ZERO_AXES}, unit[] = {UNIT_AXES};
    if (zero[stream] >> axis & 1)
        return 0;
    return unit[stream] >> axis & 1 ? 1 : s->given.stride[stream][axis];
}

INLINE cursor origin(void)
{
    const cursor c = {{0}, 0, 0};
    return c;
}

INLINE cursor advance(const stage *s, cursor c, const int axis, index_t steps)
{
    UNROLL
    for (int k = 0; k < STREAMS; k++)
        c.at[k] += steps * stride_of(s, k, axis);
    return c;
}

/* Moves to element `flat`, in C order, of the axes from `first` up to `end`. */
INLINE cursor locate(const stage *s, cursor c, index_t flat, const int first, const int end)
{
    UNROLL
    for (int axis = RANK - 1; axis >= 0; axis--)
        if (axis >= first && axis < end)
            c = advance(s, c, axis, axis == first ? flat : take_digit(s, &flat, axis));
    return c;
}

/* Moves to a run of `lanes` from `column` on an axis, which may stick out past its end. */
INLINE cursor enter_run(const stage *s, cursor c, const int axis, index_t column, const int lanes)
{
    c = advance(s, c, axis, column);
    c.first = 0;
    c.end = LESSER(EXTENT(axis) - column, lanes);
    return c;
}

/* As locate, counting runs along the last of the axes: EXTENT(per_line) of them to a line. */
INLINE cursor locate_run(const stage *s, cursor c, index_t flat, const int first, const int end,
                         const int lanes, const int per_line)
{
    const index_t run = end - first == 1 ? flat : take_digit(s, &flat, per_line);
    return enter_run(s, locate(s, c, flat, first, end - 1), end - 1, run * lanes, lanes);
}

/* The value of a stream that counts. */
INLINE long count_at(const stage *s, cursor c, const int stream)
{
    return s->given.start[stream] + c.at[stream];
}

/* The words of the expressions. Inside one, RUN and RUN_AXIS describe its run. */
#define LANE_AT(k, lane) (c.at[k] + (lane)*stride_of(s, k, RUN_AXIS))
#define INPUT(X) input[lane]
#define COUNT(k) (s->given.start[k] + LANE_AT(k, EXISTING(lane)))
#define READ_AT(k, X, at) unpack_##X(MEMORY(k, X##_stored)[at])
#define NUMBER(word, X)                                                  \
    unpack_##X(((union {                                                 \
                   ulong words[2];                                       \
                   X##_stored value;                                     \
               }){{s->given.number[word], s->given.number[(word) + 1]}}) \
                   .value)
#define WRITE_AT(k, X, position, at, value) \
    ((position) >= 0 ? (void)(MEMORY(k, X##_stored)[at] = pack_##X(value)) : (void)0)
#define RAISE_AT(k, X, position, at, value) \
    ((position) >= 0 ? (void)atomic_max(MEMORY(k, int) + (at), value) : (void)0)
