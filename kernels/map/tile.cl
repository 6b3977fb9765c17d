/* Elementwise work whose input and output are fast along different axes. The axes are, in order:
 * outer ones; from FIRST_LOADED, those along which the input is fast; from FIRST_STORED, those
 * along which the output is; and last a cell, of CELL elements that are adjacent in both. Each of
 * the two middle sets counts as one flat axis, and a group moves one tile of that plane.
 *
 *   TILE_LOADED, TILE_STORED         the tile's extents, in cells
 *   LOADED_FIRST                     consecutive groups go along the loaded axes, not the stored
 *   LOADS_ONE_LINE, STORES_ONE_LINE  that side's arrays walk its own set as they would one axis */

enum { CELL_AXIS = RANK - 1 };

typedef struct {
    cursor outer;
    index_t loaded, stored;           /* the tile's corner */
    int loaded_extent, stored_extent; /* less than a tile's at the edges */
} tile_place;

INLINE tile_place find_tile(const stage *s)
{
    index_t flat = GROUP_ID;
    tile_place place;
    if (LOADED_FIRST)
        place.loaded = take_digit(s, &flat, LOADED_TILES) * TILE_LOADED;
    place.stored = take_digit(s, &flat, STORED_TILES) * TILE_STORED;
    if (!LOADED_FIRST)
        place.loaded = take_digit(s, &flat, LOADED_TILES) * TILE_LOADED;
    place.outer = locate(s, origin(), flat, 0, FIRST_LOADED);
    place.loaded_extent = LESSER(EXTENT(LOADED_SIZE) - place.loaded, TILE_LOADED);
    place.stored_extent = LESSER(EXTENT(STORED_SIZE) - place.stored, TILE_STORED);
    return place;
}

INLINE cursor locate_in_set(const stage *s, cursor c, index_t flat, const int first, const int end,
                            const bool is_one_line)
{
    return is_one_line ? advance(s, c, end - 1, flat) : locate(s, c, flat, first, end);
}

/* Element `cell` of the cell `along` a line of the tile, as it is loaded and as it is stored. */
INLINE cursor find_loaded(const stage *s, tile_place place, int line, int along, int cell)
{
    cursor c = locate(s, place.outer, place.stored + line, FIRST_STORED, CELL_AXIS);
    c = locate_in_set(s, c, place.loaded + along, FIRST_LOADED, FIRST_STORED, LOADS_ONE_LINE);
    return advance(s, c, CELL_AXIS, cell);
}

INLINE cursor find_stored(const stage *s, tile_place place, int line, int along, int cell)
{
    cursor c = locate(s, place.outer, place.loaded + line, FIRST_LOADED, FIRST_STORED);
    c = locate_in_set(s, c, place.stored + along, FIRST_STORED, CELL_AXIS, STORES_ONE_LINE);
    return advance(s, c, CELL_AXIS, cell);
}
