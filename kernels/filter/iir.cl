/* Second-order sections along the last axis. A work-item filters a chunk of 2^CHUNK_BITS samples in
 * turn, and a line's split has 2^LANE_BITS chunks in one group.
 *
 * The state after a chunk is what the chunk alone leaves, plus a power of the filter's matrix times
 * the state before it. So each chunk is filtered once from rest, a scan of those states finds where
 * each really starts, and it is filtered again. The scan works in the basis of the table's powers:
 * see signal/sections.h.
 *
 *   VALUE_DTYPE    of the state
 *   COLUMNS        neighbouring work-items take neighbouring lines
 *   PEELED         a chunk's first run is cut short, so that the others are aligned in the output
 *   SPLITTING      the kernel only writes the state that each split leaves
 *   TOTALS_STREAM  holds those; -1 if a line is one split
 *   RESULT_WRITER  the writer of the results, which have the phase `store`; or -1
 *   STATE_WRITER   the writer of the last state, which has the phase `store_state`; or -1 */

enum { ALONG = RANK - 1, ORDER = 2 * SECTIONS, RUN = LOAD_RUN };
enum { B0, B1, B2, A1, A2, COEFFICIENTS };

typedef VALUE_DTYPE value_t;
typedef load_table_t part_t;

INLINE part_t table_at(const stage *s, index_t index)
{
    part_t entry;
    load_table(s, advance(s, origin(), ALONG, index), true, &entry);
    return entry;
}

INLINE value_t filter_sample(part_t (*sections)[COEFFICIENTS], value_t *state, value_t x)
{
    EACH(k, SECTIONS) {
        const part_t *c = sections[k];
        const value_t y = c[B0] * x + state[2 * k];
        state[2 * k] = c[B1] * x + state[2 * k + 1] - c[A1] * y;
        state[2 * k + 1] = c[B2] * x - c[A2] * y;
        x = y;
    }
    return x;
}

INLINE void store_run(const stage *s, cursor c, const bool whole, const value_t *results)
{
#if RESULT_WRITER >= 0
    store_t stored[RUN];
    store(s, c, whole, results, stored);
    INSTANCE(write, RESULT_WRITER)(s, c, whole, stored);
#endif
}

INLINE void filter_chunk(const stage *s, cursor line, index_t begin, index_t end,
                         part_t (*sections)[COEFFICIENTS], value_t *state, const bool stores)
{
    value_t held[ORDER]; /* in registers, which an array with computed indices is not */
    EACH(k, ORDER)
        held[k] = state[k];
    cursor c = advance(s, line, ALONG, begin);
    for (index_t left = end - begin; left > 0; left -= c.end, c = advance(s, c, ALONG, c.end)) {
#if PEELED
        c.end = LESSER(left, RUN - PAST_ALIGNMENT(c, RUN));
#else
        c.end = LESSER(left, RUN);
#endif
        const bool whole = false, is_whole = GROUP > 1 && c.end == RUN;
        load_t samples[RUN];
        value_t results[RUN];
        if (is_whole)
            load(s, c, true, samples);
        else
            load(s, c, false, samples);
        EACH_LANE
            results[lane] = lane < c.end ? filter_sample(sections, held, samples[lane]) : 0;
        if (stores && is_whole)
            store_run(s, c, true, results);
        else if (stores)
            store_run(s, c, false, results);
    }
    EACH(k, ORDER)
        state[k] = held[k];
}

/* A `direction` of 1 goes into the basis of the powers, and -1 comes back. */
INLINE void change_basis(part_t (*sections)[COEFFICIENTS], const value_t *from, value_t *to,
                         const int direction)
{
    EACH(k, SECTIONS) {
        to[2 * k] = from[2 * k];
        to[2 * k + 1] = from[2 * k + 1] - sections[k][A1] * direction / 2 * from[2 * k];
    }
}

/* Adds what a state becomes in 2^bits samples. A section has no effect on those before it. */
INLINE void add_advanced(const stage *s, int bits, const value_t *earlier, value_t *sum)
{
    const index_t matrix = SECTIONS * COEFFICIENTS + bits * ORDER * ORDER;
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column <= (row | 1); column++)
            sum[row] += table_at(s, matrix + row * ORDER + column) * earlier[column];
}

#define TOTAL_OF(split) (MEMORY(TOTALS_STREAM, value_t) + line.at[TOTALS_STREAM] + (split)*ORDER)

/* The state before a split. While the totals are being made, only the first split has one. */
INLINE void find_start(const stage *s, cursor line, index_t split, part_t (*sections)[COEFFICIENTS],
                       value_t *state)
{
    if (split == 0) {
        EACH(k, ORDER)
            load_state(s, advance(s, line, ALONG, k), true, &state[k]);
    }
#if TOTALS_STREAM >= 0 && !SPLITTING
    value_t carried[ORDER] = {(value_t)0};
    for (index_t before = 0; before < split; before++) {
        value_t sum[ORDER];
        for (int k = 0; k < ORDER; k++)
            sum[k] = TOTAL_OF(before)[k];
        add_advanced(s, EXTENT(CHUNK_BITS) + EXTENT(LANE_BITS), carried, sum);
        for (int k = 0; k < ORDER; k++)
            carried[k] = sum[k];
    }
    if (split > 0)
        change_basis(sections, carried, state, -1);
#endif
}

#if GROUP > 1
/* Gives each work-item the state of the one `distance` before it, if there is one. */
INLINE void pass_on(local value_t (*shared)[GROUP], const value_t *own, int distance,
                    value_t *earlier)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < ORDER; k++)
        shared[k][ITEM_ID] = own[k];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < ORDER; k++)
        earlier[k] = shared[k][GREATER(ITEM_ID - distance, 0)];
}
#endif

STAGE_KERNEL(iir)
{
    OPEN_STAGE(s);
    const int lane_bits = GROUP > 1 ? EXTENT(LANE_BITS) : 0, lines = GROUP >> lane_bits;
    const int neighbour = COLUMNS ? lines : 1;
    const int lane = ITEM_ID / neighbour & ((1 << lane_bits) - 1);
    index_t split = GROUP_ID;
    const index_t flat = take_digit(s, &split, LINE_BLOCKS) * lines +
                         (COLUMNS ? ITEM_ID & (lines - 1) : ITEM_ID >> lane_bits);
    const bool has_line = flat < EXTENT(LINE_COUNT);
    const cursor line = locate(s, origin(), has_line ? flat : 0, 0, ALONG);
    const index_t length = has_line ? EXTENT(LENGTH) : 0, chunk = (index_t)1 << EXTENT(CHUNK_BITS);
    const index_t begin = LESSER(((split << lane_bits) + lane) * chunk, length);
    const index_t end = begin + LESSER(length - begin, chunk);

    part_t sections[SECTIONS][COEFFICIENTS];
    value_t start[ORDER], state[ORDER], left[ORDER];
    EACH(k, SECTIONS * COEFFICIENTS)
        sections[k / COEFFICIENTS][k % COEFFICIENTS] = table_at(s, k);
    EACH(k, ORDER)
        start[k] = 0;
    if (lane == 0)
        find_start(s, line, split, sections, start);

    if (SPLITTING || GROUP > 1) {
        EACH(k, ORDER)
            state[k] = start[k];
        const bool is_followed = SPLITTING || (end < length && lane_bits > 0);
        filter_chunk(s, line, begin, is_followed ? end : begin, sections, state, false);
        change_basis(sections, state, left, 1);
    }
#if GROUP > 1
    /* Kogge and Stone's scan. */
    local value_t shared[ORDER][GROUP];
    value_t earlier[ORDER];
    for (int bit = 0; bit < lane_bits; bit++) {
        pass_on(shared, left, neighbour << bit, earlier);
        if (lane >= 1 << bit)
            add_advanced(s, EXTENT(CHUNK_BITS) + bit, earlier, left);
    }
    pass_on(shared, left, neighbour, earlier);
    if (lane > 0)
        change_basis(sections, earlier, start, -1);
#endif

#if SPLITTING
    for (int k = 0; k < ORDER && has_line && lane == (1 << lane_bits) - 1; k++)
        TOTAL_OF(split)[k] = left[k];
#else
    filter_chunk(s, line, begin, end, sections, start, true);
#endif
#if STATE_WRITER >= 0
    if (begin < end && end == length) {
        EACH(k, ORDER) {
            const cursor c = advance(s, line, ALONG, k);
            store_state_t stored;
            store_state(s, c, true, &start[k], &stored);
            INSTANCE(write, STATE_WRITER)(s, c, true, &stored);
        }
    }
#endif
}
