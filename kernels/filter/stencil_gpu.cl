/* Elementwise work that reads an array at many small shifts. A work-item computes a block of PLANES
 * by LINES results, one behind another across the last axis. It first loads the block and its halo
 * into registers, each element once.
 *
 *   LOADS(X)      lists those elements as X(number, dtype, stream, whether it may wrap round,
 *                 and its steps from the block's corner along the last three axes)
 *   READS(X)      as X(input of the phase, result, number of its element)
 *   READS_OTHERS  the phase reads arrays itself, too
 *   COLUMN_LANES  a group's work-items along the last axis */

enum { PLANE_AXIS = RANK - 3, LINE_AXIS, INNER, BLOCK = PLANES * LINES };

INLINE index_t offset_along(const stage *s, const int stream, const bool wraps, const int axis,
                            index_t corner, const int steps)
{
    index_t place = corner + steps;
    if (wraps && steps < 0)
        place += place < 0 ? EXTENT(axis) : 0;
    else if (wraps && steps >= (axis == PLANE_AXIS ? PLANES : axis == LINE_AXIS ? LINES : 1))
        place -= place >= EXTENT(axis) ? EXTENT(axis) : 0;
    return place * stride_of(s, stream, axis);
}

#define LOAD(n, X, k, wraps, planes, lines, columns)                                            \
    const X loaded##n = unpack_##X(MEMORY(                                                      \
        k, X##_stored)[outer.at[k] + offset_along(s, k, wraps, PLANE_AXIS, corner[0], planes) + \
                       offset_along(s, k, wraps, LINE_AXIS, corner[1], lines) +                 \
                       offset_along(s, k, wraps, INNER, column, columns)]);
#define DECLARE(k, X) X read##k[BLOCK];
#define ASSIGN(k, result, n) read##k[result] = loaded##n;
#define PASS(k, X) , &read##k[result]
#define DECLARE_RESULT(k, X) X values##k[BLOCK] = {(X)0};
#define PASS_RESULT(k, X) , &values##k[result]
#define WRITE(k, X) write_##k(s, places[result], true, &values##k[result]);

STAGE_KERNEL(stencil)
{
    OPEN_STAGE(s);
    index_t flat = GROUP_ID;
    const index_t column =
        take_digit(s, &flat, COLUMN_GROUPS) * COLUMN_LANES + (uint)ITEM_ID % COLUMN_LANES;
    const index_t line = (take_digit(s, &flat, LINE_GROUPS) * (GROUP / COLUMN_LANES) +
                          (uint)ITEM_ID / COLUMN_LANES) *
                         LINES;
    const index_t plane = take_digit(s, &flat, PLANE_BLOCKS) * PLANES;
    if (column >= EXTENT(INNER) || line >= EXTENT(LINE_AXIS))
        return;

    /* A block that would stick out moves back, and leaves out the results that are another's. */
    const index_t corner[] = {LESSER(plane, EXTENT(PLANE_AXIS) - PLANES),
                              LESSER(line, EXTENT(LINE_AXIS) - LINES)};
    const cursor outer = locate(s, origin(), flat, 0, PLANE_AXIS);
    LOADS(LOAD)
    STORE_INPUTS(DECLARE)
    READS(ASSIGN)

    STORE_OUTPUTS(DECLARE_RESULT)
    cursor places[BLOCK];
    bool is_own[BLOCK];
    EACH(result, BLOCK) {
        const index_t own_plane = corner[0] + result / LINES, own_line = corner[1] + result % LINES;
        places[result] =
            advance(s, advance(s, advance(s, outer, PLANE_AXIS, own_plane), LINE_AXIS, own_line),
                    INNER, column);
        is_own[result] = own_plane >= plane && own_line >= line;
        if (is_own[result] || !READS_OTHERS)
            store(s, places[result], true STORE_INPUTS(PASS) STORE_OUTPUTS(PASS_RESULT));
    }
    EACH(result, BLOCK) {
        if (is_own[result]) {
            STORE_OUTPUTS(WRITE)
        }
    }
}
