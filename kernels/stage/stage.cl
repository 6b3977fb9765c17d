/* What every stage's kernel stands on: its arguments, and cursors over its axes.
 *
 * A stage has RANK axes and STREAMS streams. A stream is an array or an iota, with a stride along
 * each axis. A cursor holds each stream's offset at one place of the stage, where a run of elements
 * (its lanes) begins. The kernel moves cursors about, and the generated phases, such as `load` and
 * `store`, compute the run at a cursor.
 *
 *   GROUP                 work-items in a group
 *   CAPS_REGISTERS        if set, the build's cap on registers must hold
 *   WIDE                  index in 64 bits
 *   MAGIC                 divide by multiplying
 *   SCALAR_WORDS          room for the phases' scalars
 *   ALL_AXES(X), ALL_STREAMS(X)  list their numbers
 *   MEMORIES(X)           the streams that are arrays
 *   STRIDE_PLACES         for each stream and axis, where its stride is among the STRIDES that are
 *                         arguments; or -1 - k for a stride that is known to be k
 *   PARAMETERS            the count of the kernel's own integers. They follow the extents, and the
 *                         host defines a name for each, to be used with EXTENT */

#define UNROLL _Pragma("unroll")
#define UNROLL_TWO _Pragma("unroll 2")
#define UNROLL_FOUR _Pragma("unroll 4")
#define UNROLL_EIGHT _Pragma("unroll 8")
#define NO_UNROLL _Pragma("unroll 1")

#define EACH(k, count) \
    UNROLL             \
    for (int k = 0; k < (count); k++)

/* A template gives its names the number of its instance, as in `#define f INSTANCE(f, ID)`. */
#define INSTANCE(name, number) OP_JOIN(name##_, number)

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
    long start[STREAMS]; /* an array's in bytes, an iota's in elements */
    ulong scalar[SCALAR_WORDS];
    index_t extent[RANK + PARAMETERS];
    index_t stride[STRIDES];
#if MAGIC
    uint multiplier[RANK + PARAMETERS], shift[RANK + PARAMETERS];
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
    const int places[] = {STRIDE_PLACES};
    const int place = places[stream * RANK + axis];
    return place < 0 ? -1 - place : s->given.stride[place];
}

INLINE cursor origin(void)
{
    const cursor c = {{0}, 0, 0};
    return c;
}

/* These two have lists in place of loops. A compiler can then fold their strides before it unrolls
 * the loops that call them, which halves the time that NVIDIA's takes. */
INLINE cursor advance(const stage *s, cursor c, const int axis, index_t steps)
{
#define ADVANCE_STREAM(k) c.at[k] += steps * stride_of(s, k, axis);
    ALL_STREAMS(ADVANCE_STREAM)
    return c;
}

/* Moves to element `flat`, in C order, of the axes from `first` up to `end`. */
INLINE cursor locate(const stage *s, cursor c, index_t flat, const int first, const int end)
{
#define LOCATE_FROM_LAST(k)                          \
    if (RANK - 1 - k >= first && RANK - 1 - k < end) \
        c = advance(s, c, RANK - 1 - k,              \
                    RANK - 1 - k == first ? flat : take_digit(s, &flat, RANK - 1 - k));
    ALL_AXES(LOCATE_FROM_LAST)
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

INLINE long iota_at(const stage *s, cursor c, const int stream)
{
    return s->given.start[stream] + c.at[stream];
}

/* A phase takes a cursor, whether its run is whole, and a run of each input and of each output. The
 * host lists those as X(number, dtype), and the inputs that have one value for each row apart. */
#define INPUT_PARAMETER(k, X) , const X *restrict input##k
#define OUTPUT_PARAMETER(k, X) , X *restrict output##k
#define PHASE_PARAMETERS(prefix)                                                               \
    const stage *s, cursor c,                                                                  \
        const bool whole prefix##_INPUTS(INPUT_PARAMETER) prefix##_ROW_INPUTS(INPUT_PARAMETER) \
            prefix##_OUTPUTS(OUTPUT_PARAMETER)

/* Runs the phase `store` on a run of a core's results at the cursor `c`, and writes what it gives.
 */
#define DECLARE_STORED(k, X) X stored##k[STORE_RUN];
#define PASS_STORED(k, X) , stored##k
#define WRITE_STORED(k, X) write_##k(s, c, whole, stored##k);
#define STORE_AND_WRITE(results)                            \
    STORE_OUTPUTS(DECLARE_STORED)                           \
    store(s, c, whole, results STORE_OUTPUTS(PASS_STORED)); \
    STORE_OUTPUTS(WRITE_STORED)

/* The words of the phases. Inside one, RUN and RUN_AXIS describe its run. */
#define LANE_AT(k, lane) (c.at[k] + (lane)*stride_of(s, k, RUN_AXIS))
#define INPUT(k, X) input##k[lane]
#define IOTA(k) (s->given.start[k] + LANE_AT(k, EXISTING(lane)))
#define READ_AT(k, X, offset) \
    unpack_##X(MEMORY(k, X##_stored)[LANE_AT(k, EXISTING(lane)) + (offset)])
#define SCALAR(word, X)                                                  \
    unpack_##X(((union {                                                 \
                   ulong words[2];                                       \
                   X##_stored value;                                     \
               }){{s->given.scalar[word], s->given.scalar[(word) + 1]}}) \
                   .value)
#define WRITE_AT(k, X, position, at, value) \
    ((position) >= 0 ? (void)(MEMORY(k, X##_stored)[at] = pack_##X(value)) : (void)0)
#define RAISE_AT(k, X, position, at, value) \
    ((position) >= 0 ? (void)atomic_max(MEMORY(k, int) + (at), value) : (void)0)
