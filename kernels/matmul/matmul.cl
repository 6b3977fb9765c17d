/* A batch of matrix products. The first KEPT axes are the batch, and the depth follows. Then come
 * the rows, the columns, and the splits of the depth. A group takes one split of one tile, in STEPS
 * of DEPTH terms.
 *
 *   VALUE_DTYPE              of the factors and the sums
 *   NUMBER_DTYPE             that they are computed in: unsigned for integers, so that they wrap
 *   PART_DTYPE               of its real part
 *   COMPENSATES              after PLAIN_TERMS real terms, a float sum moves into a second one
 *   ROW_LANES, COLUMN_LANES  the work-items down and across a tile
 *   ITEM_ROWS, ITEM_COLUMNS  the share of each */

enum {
    DEPTH_AXIS = RANK - 4,
    ROWS_AXIS,
    COLUMNS_AXIS,
    SPLITS_AXIS,
    TILE_ROWS = ROW_LANES * ITEM_ROWS,
    TILE_COLUMNS = COLUMN_LANES * ITEM_COLUMNS,
};

typedef VALUE_DTYPE value_t;
typedef NUMBER_DTYPE number_t;
typedef PART_DTYPE part_t;

/* Declares the cursor of the group's `matrix`, its tile's `first_row` and `first_column`, and its
 * steps from `begin` up to `end`. */
#define OPEN_TILE(s)                                                                          \
    index_t flat = GROUP_ID;                                                                  \
    const index_t first_column = take_digit(s, &flat, COLUMN_TILES) * TILE_COLUMNS;           \
    const index_t first_row = take_digit(s, &flat, ROW_TILES) * TILE_ROWS;                    \
    const index_t split = take_digit(s, &flat, SPLITS_AXIS);                                  \
    const cursor matrix = advance(s, locate(s, origin(), flat, 0, KEPT), SPLITS_AXIS, split); \
    const index_t begin = split * EXTENT(SPLIT_STEPS);                                        \
    const index_t end = LESSER(begin + EXTENT(SPLIT_STEPS), EXTENT(STEPS))

/* The cursor's `end` is the step's count of terms. */
INLINE cursor locate_step(const stage *s, cursor matrix, index_t step)
{
    return locate_run(s, matrix, step, KEPT, ROWS_AXIS, DEPTH, STEPS_PER_LINE);
}
