/* Each work-item keeps ITEM_ROWS x ITEM_COLUMNS sums in registers. While it multiplies one step's
 * slices in local memory, the next step's are on their way from global memory.
 *
 *   RAGGED       a row's last run of results may be short
 *   WHOLE_STEPS  no step is short
 *   ADDS_BLOCKS  the depth is small enough for plain sums of BLOCK_TERMS to be added plainly */

/* A work-item's rows and columns come in runs that one access reads. */
enum { ROW_RUN = LESSER(ITEM_ROWS, 16 / sizeof(number_t)), COLUMN_RUN = STORE_RUN };

#define EACH_SUM(i, j) \
    EACH(i, ITEM_ROWS) \
        EACH(j, ITEM_COLUMNS)

/* Work-items lie in squares of 2 x 2. NVIDIA's local memory serves a wide read twice as fast if
 * each work-item shares it with one of its square. */
enum { PAIR = ROW_LANES % 2 ? 1 : 2 };

INLINE int row_of(const int i)
{
    const int lane = (uint)ITEM_ID / (PAIR * COLUMN_LANES) * PAIR + (uint)ITEM_ID % PAIR;
    return (i / ROW_RUN * ROW_LANES + lane) * ROW_RUN + i % ROW_RUN;
}

INLINE int column_of(const int j)
{
    const int lane = (uint)ITEM_ID / PAIR % COLUMN_LANES;
    return (j / COLUMN_RUN * COLUMN_LANES + lane) * COLUMN_RUN + j % COLUMN_RUN;
}

/* A complex product is added as four real ones. */
enum { PRODUCTS = COMPLEX ? 4 : 1 };

INLINE void add_product(number_t *sum, number_t a, number_t b, const int product)
{
#if COMPLEX
    if (product == 0)
        (*sum).x += a.x * b.x;
    else if (product == 1)
        (*sum).y += a.x * b.y;
    else if (product == 2)
        (*sum).x -= a.y * b.y;
    else
        (*sum).y += a.y * b.x;
#else
    *sum += a * b;
#endif
}

typedef struct {
    number_t left[DEPTH][PITCH_0], right[DEPTH][PITCH_1];
} __attribute__((aligned(16))) slices;

typedef number_t sums_t[ITEM_ROWS][ITEM_COLUMNS];

/* The sums are visited to and fro, so that each product shares a factor with the one before it.
 * That halves the conflicts between NVIDIA's banks of registers. */
INLINE void add_term(const local slices *step, const int term, sums_t sums)
{
    number_t a[ITEM_ROWS], b[ITEM_COLUMNS];
    EACH(i, ITEM_ROWS)
        a[i] = step->left[term][row_of(i)];
    EACH(j, ITEM_COLUMNS)
        b[j] = step->right[term][column_of(j)];
    EACH(product, PRODUCTS) {
        EACH_SUM(i, k) {
            const int j = i % 2 ? ITEM_COLUMNS - 1 - k : k;
            add_product(&sums[i][j], a[i], b[j], product);
        }
    }
}

/* Adds `low` to `high`, and keeps the rounding error in `low`. */
INLINE void compensate(sums_t high, sums_t low)
{
    EACH_SUM(i, j) {
        const number_t sum = high[i][j] + low[i][j];
        low[i][j] -= sum - high[i][j];
        high[i][j] = sum;
    }
}

INLINE void settle(sums_t high, sums_t low)
{
    EACH_SUM(i, j) {
        high[i][j] += low[i][j];
        low[i][j] = 0;
    }
}

/* Where a group's tile lies, and the runs of one step that a work-item has fetched. */
typedef struct {
    index_t first_row, first_column;
    int terms;
    number_t left[HELD_0], right[HELD_1];
} fetched;

INLINE void fetch_step(const stage *s, cursor matrix, index_t step, fetched *held)
{
    const cursor c = locate_step(s, matrix, step);
    held->terms = c.end;
    fetch_0(s, c, held->first_row, held->left);
    fetch_1(s, c, held->first_column, held->right);
}

INLINE void put_step(local slices *step, fetched *held)
{
    if (!WHOLE_STEPS && held->terms < DEPTH) {
        mask_0(held->left, held->terms);
        mask_1(held->right, held->terms);
    }
    put_0(step->left, held->left);
    put_1(step->right, held->right);
}

#if COMPENSATES
/* Compensation turns an infinite sum into NaN, and a test for that at every step would cost a tenth
 * of the time. So a tile that has such a sum is added up again, plainly, for its NaNs alone. */
INLINE void flag_nans(local int *flag, sums_t sums)
{
    number_t all = 0;
    EACH_SUM(i, j)
        all += sums[i][j];
    if (OP_JOIN(isnan_, NUMBER_DTYPE)(all))
        atomic_or(flag, 1);
}

INLINE void redo_nans(const stage *s, cursor matrix, index_t begin, index_t end, fetched *held,
                      local slices *room, sums_t sums)
{
    sums_t plain;
    EACH_SUM(i, j)
        plain[i][j] = 0;
    NO_UNROLL
    for (index_t step = begin; step < end; step++) {
        fetch_step(s, matrix, step, held);
        barrier(CLK_LOCAL_MEM_FENCE);
        put_step(room, held);
        barrier(CLK_LOCAL_MEM_FENCE);
        NO_UNROLL
        for (int term = 0; term < DEPTH; term++)
            add_term(room, term, plain);
    }
    if (begin < end) {
        EACH_SUM(i, j)
            sums[i][j] = sums[i][j] == sums[i][j] ? sums[i][j] : plain[i][j];
    }
}
#endif

INLINE void store_row(const stage *s, cursor row, index_t first_column, const number_t *sums)
{
    EACH(run, ITEM_COLUMNS / COLUMN_RUN) {
        const cursor c =
            enter_run(s, row, COLUMNS_AXIS, first_column + column_of(run * COLUMN_RUN), COLUMN_RUN);
        const bool whole = !RAGGED;
        value_t results[COLUMN_RUN];
        EACH(lane, COLUMN_RUN)
            results[lane] = sums[run * COLUMN_RUN + lane];
        if (c.end > 0) {
            STORE_AND_WRITE(results)
        }
    }
}

STAGE_KERNEL(matmul)
{
    OPEN_STAGE(s);
    OPEN_TILE(s);
    local slices both[2];
    local int has_nan;
    if (ITEM_ID == 0)
        has_nan = 0;
    sums_t sums, settled;
    EACH_SUM(i, j)
        sums[i][j] = settled[i][j] = 0;

    /* A fetch comes before the barrier, or NVIDIA's assembler delays it until its use. With two
     * steps at a time, it need not move each compensated sum back to its register. */
    fetched held;
    held.first_row = first_row;
    held.first_column = first_column;
    fetch_step(s, matrix, begin, &held);
    UNROLL_TWO
    for (index_t step = begin; step < end; step++) {
        put_step(&both[step & 1], &held);
        fetch_step(s, matrix, LESSER(step + 1, end - 1), &held);
        if (COMPENSATES && step % (PLAIN_TERMS / (COMPLEX + 1) / DEPTH) == 0)
            compensate(settled, sums);
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(term, DEPTH) {
            add_term(&both[step & 1], term, sums);
            if (ADDS_BLOCKS && ((term + 1) % BLOCK_TERMS == 0 || term + 1 == DEPTH))
                settle(settled, sums);
        }
    }
    EACH_SUM(i, j)
        sums[i][j] = ADDS_BLOCKS   ? settled[i][j]
                     : COMPENSATES ? sums[i][j] + settled[i][j]
                                   : sums[i][j];
#if COMPENSATES
    flag_nans(&has_nan, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
    redo_nans(s, matrix, has_nan ? begin : end, end, &held, both, sums);
#endif

    EACH(i, ITEM_ROWS) {
        if (first_row + row_of(i) < EXTENT(ROWS_AXIS))
            store_row(s, advance(s, matrix, ROWS_AXIS, first_row + row_of(i)), first_column,
                      sums[i]);
    }
}
