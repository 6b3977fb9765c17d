/* A work-item computes a tile from packed slices, a patch at a time. A patch's sums fill twelve
 * vector registers: PATCH_ROWS rows by two vectors. */

enum {
    VECTOR = 32 / sizeof(part_t),
    PATCH_ROWS = 6,
    PATCH_VECTORS = 2,
    ROW_VECTORS = REALS * TILE_COLUMNS / VECTOR,
};

typedef part_t vector_t __attribute__((ext_vector_type(VECTOR)));

#define EACH_SUM(i, j)  \
    EACH(i, PATCH_ROWS) \
        EACH(j, PATCH_VECTORS)
#define ALIGNED_TO_LINES __attribute__((aligned(64)))

#if COMPENSATES
/* Adds `low` to `high`, and keeps the rounding error in `low`. The error of a sum that is infinite
 * or NaN means nothing, and is dropped. */
INLINE void compensate(vector_t *high, vector_t *low)
{
    const vector_t sum = *high + *low, error = *low - (sum - *high);
    *low = fabs(sum) < INFINITY ? error : 0;
    *high = sum;
}
#endif

INLINE void multiply_patch(const part_t (*left)[PITCH], const part_t (*right)[PITCH], int terms,
                           int column, vector_t (*restrict low)[ROW_VECTORS],
                           vector_t (*restrict high)[ROW_VECTORS])
{
    vector_t sums[PATCH_ROWS][PATCH_VECTORS];
    EACH_SUM(i, j)
        sums[i][j] = low[i][column + j];
    for (int first = 0; first < terms; first += PLAIN_TERMS) {
        for (int term = first; term < LESSER(first + PLAIN_TERMS, terms); term++) {
            const vector_t *b = (const vector_t *)right[term] + column;
            EACH_SUM(i, j)
                sums[i][j] += left[i][term] * b[j];
        }
#if COMPENSATES
        EACH_SUM(i, j)
            compensate(&high[i][column + j], &sums[i][j]);
#endif
    }
    EACH_SUM(i, j)
        low[i][column + j] = sums[i][j];
}

STAGE_KERNEL(matmul)
{
    OPEN_STAGE(s);
    OPEN_TILE(s);
    part_t left[TILE_ROWS][PITCH] ALIGNED_TO_LINES, right[REALS * DEPTH][PITCH] ALIGNED_TO_LINES;
    vector_t low[TILE_ROWS][ROW_VECTORS], high[TILE_ROWS][ROW_VECTORS];
    const int rows = LESSER(EXTENT(ROWS_AXIS) - first_row, TILE_ROWS);
    const int columns = LESSER(EXTENT(COLUMNS_AXIS) - first_column, TILE_COLUMNS);
    const int whole_rows = (rows + PATCH_ROWS - 1) / PATCH_ROWS * PATCH_ROWS;
    const int vectors =
        (REALS * columns + PATCH_VECTORS * VECTOR - 1) / (PATCH_VECTORS * VECTOR) * PATCH_VECTORS;

    /* The patches at the tile's edges stick out over zeros. */
    const int most_terms = REALS * LESSER(EXTENT(DEPTH_AXIS), DEPTH);
    for (int term = 0; term < most_terms; term++) {
        EACH(j, PATCH_VECTORS)
            ((vector_t *)right[term])[vectors - 1 - j] = 0;
        for (int i = rows; i < whole_rows; i++)
            left[i][term] = 0;
    }
    for (int i = 0; i < whole_rows; i++)
        for (int j = 0; j < vectors; j++)
            low[i][j] = high[i][j] = 0;

    for (index_t step = begin; step < end; step++) {
        const cursor c = locate_step(s, matrix, step);
        pack_0(s, c, first_row, rows, left);
        pack_1(s, c, first_column, columns, right);
        for (int j = 0; j < vectors; j += PATCH_VECTORS)
            for (int i = 0; i < whole_rows; i += PATCH_ROWS)
                multiply_patch(left + i, right, REALS * c.end, j, low + i, high + i);
    }

    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < vectors && COMPENSATES; j++)
            low[i][j] += high[i][j];
        const cursor c = enter_run(s, advance(s, matrix, ROWS_AXIS, first_row + i), COLUMNS_AXIS,
                                   first_column, TILE_COLUMNS);
        const bool whole = false;
        STORE_AND_WRITE((const value_t *)low[i])
    }
}
