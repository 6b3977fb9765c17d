/* A template: where a group's rows and its work-items lie, in one part of a kernel.
 *
 *   PART_ID      the number of this instance
 *   PLANES       the rows are planes
 *   TILE_ITEMS   the work-items of a tile, which is one plane or else all of the group's rows
 *   STACKS_ROWS  a group's rows are neighbours along ROW_AXIS, which has ROW_BLOCKS such groups */

#define coord_of INSTANCE(coord_of, PART_ID)
#define find_row INSTANCE(find_row, PART_ID)

INLINE thread_coord coord_of(const bool strided, const int items)
{
    const int lines = TILE_ITEMS / items;
    const uint tile = PLANES ? (uint)ITEM_ID / TILE_ITEMS : 0;
    const uint id = (uint)ITEM_ID - tile * TILE_ITEMS;
    const thread_coord mine = {strided ? id / lines : id % items,
                               tile * lines + (strided ? id % lines : id / items)};
    return mine;
}

INLINE place find_row(const stage *s, row_context at, int line)
{
    place found = {origin(), true, true, true, true, line, 0};
#if STACKS_ROWS
    /* The last block moves back over the one before, so that its rows too lie evenly in memory. */
    index_t outer = GROUP_ID;
    const index_t own = take_digit(s, &outer, ROW_BLOCKS) * ROWS,
                  first = LESSER(own, EXTENT(ROW_AXIS) - ROWS);
    found.row_exists = first + line >= own;
    found.c = advance(s, advance(s, locate(s, found.c, outer, 0, ROW_AXIS), ROW_AXIS, first),
                      ROW_AXIS, line);
#else
    const index_t first = at.first_row, row = first + (PLANES ? (uint)ITEM_ID / TILE_ITEMS : line);
    found.row_exists = ROWS == 1 || row < at.end_row;
    found.c = locate(s, found.c, found.row_exists ? row : first, 0, ROW_AXIS + 1);
#endif
#if FOLD_STREAM >= 0
    const cursor ahead = advance(s, found.c, FOLD_AXIS, at.fold_step);
    found.in_fold = iota_at(s, ahead, FOLD_STREAM) < EXTENT(FOLD_LIMIT);
    found.c = advance(s, found.c, FOLD_AXIS, found.in_fold ? at.fold_step : 0);
#elif FOLD_AXIS >= 0
    found.c = advance(s, found.c, FOLD_AXIS, at.fold_step);
#endif
    return found;
}
