/* Elementwise work whose input and output are fast along different axes. The axes are, in order:
 * outer ones; from FIRST_LOADED, those along which the input is fast; from FIRST_STORED, those along
 * which the output is; and last a cell, of CELL elements that are adjacent in both. Each of the two
 * middle sets counts as one flat axis, and a group moves one tile of that plane.
 *
 *   TILE_LOADED, TILE_STORED  the tile's extents, in cells */

enum { CELL_AXIS = RANK - 1, LOADED_SIZE = RANK, STORED_SIZE, LOADED_TILES, STORED_TILES };

typedef struct {
    cursor outer;
    index_t loaded, stored;           /* the tile's corner */
    int loaded_extent, stored_extent; /* less than a tile's at the edges */
} tile_place;

/* Neighbouring groups write neighbouring memory, so that the cache can join their partial lines. */
INLINE tile_place find_tile(const stage *s)
{
    index_t flat = GROUP_ID;
    tile_place place;
#if TORDER
    place.loaded = take_digit(s, &flat, LOADED_TILES) * TILE_LOADED;
    place.stored = take_digit(s, &flat, STORED_TILES) * TILE_STORED;
#else
    place.stored = take_digit(s, &flat, STORED_TILES) * TILE_STORED;
    place.loaded = take_digit(s, &flat, LOADED_TILES) * TILE_LOADED;
#endif
    place.outer = locate(s, origin(), flat, 0, FIRST_LOADED);
    place.loaded_extent = LESSER(EXTENT(LOADED_SIZE) - place.loaded, TILE_LOADED);
    place.stored_extent = LESSER(EXTENT(STORED_SIZE) - place.stored, TILE_STORED);
    return place;
}

INLINE cursor within_tile(const stage *s, tile_place place, int loaded, int stored, int cell)
{
    cursor c = locate(s, place.outer, place.loaded + loaded, FIRST_LOADED, FIRST_STORED);
    c = locate(s, c, place.stored + stored, FIRST_STORED, CELL_AXIS);
    return advance(s, c, CELL_AXIS, cell);
}
