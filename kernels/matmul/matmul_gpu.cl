/* Each work-item keeps ITEM_ROWS x ITEM_COLUMNS sums in registers. While it multiplies one step's
 * slices in local memory, the next step's are on their way from global memory.
 *
 *   RAGGED  a row's last run of results may be short */

/* A work-item's rows and columns come in runs that one access reads. */
enum { ROW_RUN = LESSER(ITEM_ROWS, 16 / sizeof(number_t)), COLUMN_RUN = STORE_RUN };

#define EACH_SUM(i, j) \
    EACH(i, ITEM_ROWS) \
        EACH(j, ITEM_COLUMNS)

#if COMPENSATES
DEFINE_COMPENSATE(number_t)
#endif

INLINE int row_of(const int i)
{
    return (i / ROW_RUN * ROW_LANES + (uint)ITEM_ID / COLUMN_LANES) * ROW_RUN + i % ROW_RUN;
}

INLINE int column_of(const int j)
{
    return (j / COLUMN_RUN * COLUMN_LANES + (uint)ITEM_ID % COLUMN_LANES) * COLUMN_RUN +
           j % COLUMN_RUN;
}

INLINE number_t add_product(number_t sum, number_t a, number_t b)
{
#if COMPLEX
    sum.x += a.x * b.x;
    sum.x -= a.y * b.y;
    sum.y += a.x * b.y;
    sum.y += a.y * b.x;
    return sum;
#else
    return sum + a * b;
#endif
}

INLINE void multiply_slices(const local number_t (*left)[PITCH_0],
                            const local number_t (*right)[PITCH_1], number_t (*sums)[ITEM_COLUMNS])
{
    EACH(term, DEPTH) {
        number_t a[ITEM_ROWS], b[ITEM_COLUMNS];
        EACH(i, ITEM_ROWS)
            a[i] = left[term][row_of(i)];
        EACH(j, ITEM_COLUMNS)
            b[j] = right[term][column_of(j)];
        EACH_SUM(i, j)
            sums[i][j] = add_product(sums[i][j], a[i], b[j]);
    }
}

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
    local number_t left[2][DEPTH][PITCH_0] __attribute__((aligned(16)));
    local number_t right[2][DEPTH][PITCH_1] __attribute__((aligned(16)));
    number_t held_left[HELD_0], held_right[HELD_1];
    number_t sums[ITEM_ROWS][ITEM_COLUMNS], settled[ITEM_ROWS][ITEM_COLUMNS];
    EACH_SUM(i, j)
        sums[i][j] = settled[i][j] = 0;

    cursor next = locate_step(s, matrix, begin);
    fetch_0(s, next, first_row, held_left);
    fetch_1(s, next, first_column, held_right);
    NO_UNROLL
    for (index_t step = begin; step < end; step++) {
        const int turn = step & 1;
        put_0(left[turn], held_left);
        put_1(right[turn], held_right);
        barrier(CLK_LOCAL_MEM_FENCE);
        next = locate_step(s, matrix, LESSER(step + 1, end - 1));
        fetch_0(s, next, first_row, held_left);
        fetch_1(s, next, first_column, held_right);
        multiply_slices(left[turn], right[turn], sums);
#if COMPENSATES
        if ((step + 1) % (PLAIN_TERMS / (COMPLEX + 1) / DEPTH) == 0) {
            EACH_SUM(i, j)
                compensate(&settled[i][j], &sums[i][j]);
        }
#endif
    }

    EACH(i, ITEM_ROWS) {
        EACH(j, COMPENSATES ? ITEM_COLUMNS : 0)
            sums[i][j] += settled[i][j];
        if (first_row + row_of(i) < EXTENT(ROWS_AXIS))
            store_row(s, advance(s, matrix, ROWS_AXIS, first_row + row_of(i)), first_column,
                      sums[i]);
    }
}
