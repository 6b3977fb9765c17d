/* Elementwise work that reads an array at many small shifts. A work-item computes a block of PLANES
 * by LINES results, one behind another across the last axis. It first loads all that they need: the
 * shifts are constants, so the compiler loads each element of the block and its halo once.
 *
 *   SHIFTS        for each input of the phase: its stream, whether it wraps round, and its shifts
 *                 along the last three axes
 *   READS_OTHERS  the phase reads arrays itself, too
 *   COLUMN_LANES  a group's work-items along the last axis */

enum { PLANE_AXIS = RANK - 3, LINE_AXIS, INNER, BLOCK = PLANES * LINES };
enum { STREAM, WRAPS, FIRST_SHIFT, SHIFT_FIELDS = FIRST_SHIFT + 3 };

INLINE int field_of(const int input, const int field)
{
    const int shifts[] = {SHIFTS};
    return shifts[input * SHIFT_FIELDS + field];
}

/* The offset of what one of the block's results reads. `corner` has the block's coordinates. */
INLINE index_t neighbour_at(const stage *s, cursor outer, const index_t *corner, const int result,
                            const int input)
{
    const int stream = field_of(input, STREAM), steps[] = {result / LINES, result % LINES, 0};
    index_t offset = outer.at[stream];
    EACH(k, 3) {
        const int axis = PLANE_AXIS + k, shift = steps[k] + field_of(input, FIRST_SHIFT + k);
        index_t place = corner[k] + shift;
        if (field_of(input, WRAPS) && shift < 0)
            place += place < 0 ? EXTENT(axis) : 0;
        else if (field_of(input, WRAPS) && shift >= (k == 0 ? PLANES : k == 1 ? LINES : 1))
            place -= place >= EXTENT(axis) ? EXTENT(axis) : 0;
        offset += place * stride_of(s, stream, axis);
    }
    return offset;
}

#define DECLARE(k, X) X read##k[BLOCK];
#define READ_NEIGHBOUR(k, X)      \
    read##k[result] = unpack_##X( \
        MEMORY(field_of(k, STREAM), X##_stored)[neighbour_at(s, outer, corner, result, k)]);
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
                              LESSER(line, EXTENT(LINE_AXIS) - LINES), column};
    const cursor outer = locate(s, origin(), flat, 0, PLANE_AXIS);
    STORE_INPUTS(DECLARE)
    EACH(result, BLOCK) {
        STORE_INPUTS(READ_NEIGHBOUR)
    }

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
