/* A tile goes through a private array that fits the cache. Both sets of axes have one axis, and
 * CELL is 1.
 *
 *   PITCH  elements between the array's lines, padded against cache-set conflicts */

STAGE_KERNEL(tile)
{
    OPEN_STAGE(s);
    load_t tile[TILE_STORED * PITCH];
    const tile_place place = find_tile(s);

    for (int line = 0; line < place.stored_extent; line++) {
        cursor c = find_loaded(s, place, line, 0, 0);
        c.end = place.loaded_extent;
        load(s, c, false, tile + line * PITCH);
    }

    for (int line = 0; line < place.loaded_extent; line++) {
        cursor c = find_stored(s, place, line, 0, 0);
        c.end = place.stored_extent;
        load_t column[TILE_STORED];
        store_t values[TILE_STORED];
        for (int lane = 0; lane < c.end; lane++)
            column[lane] = tile[lane * PITCH + line];
        store(s, c, false, column, values);
        write(s, c, false, values);
    }
}
