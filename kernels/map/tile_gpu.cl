/* A tile crosses local memory: in along the input's fast axes, and out along the output's.
 *
 *   PITCH  elements between the local array's lines, padded against bank conflicts */

enum {
    TILE_SIZE = TILE_LOADED * TILE_STORED * CELL,
    LOADS = (TILE_SIZE / LOAD_RUN + GROUP - 1) / GROUP,
    STORES = (TILE_SIZE / STORE_RUN + GROUP - 1) / GROUP,
};

typedef struct {
    int along, line, cell;
} spot;

/* The work-item's run number `item`, where lines hold `length` cells and runs `lanes`. */
INLINE spot spot_of(const int item, const int length, const int lanes)
{
    const uint per_line = length / lanes * CELL;
    const bool same_column = GROUP % per_line == 0;
    const uint flat = same_column ? ITEM_ID : ITEM_ID + item * GROUP;
    const spot at = {
        flat % per_line / CELL * lanes,
        flat / per_line + (same_column ? item * (GROUP / per_line) : 0),
        flat % CELL,
    };
    return at;
}

/* In an edge tile, a run that is outside reads one that is inside: that needs no branch. */
INLINE void fill_tile(const stage *s, tile_place place, const bool whole, local load_t *tile)
{
    const bool surplus = LOADS * GROUP * LOAD_RUN > TILE_SIZE;
    load_t values[LOADS][LOAD_RUN];
    UNROLL
    for (int item = 0; item < LOADS; item++) {
        spot at = spot_of(item, TILE_LOADED, LOAD_RUN);
        if (!whole || (surplus && item == LOADS - 1)) {
            at.along = at.along < place.loaded_extent ? at.along : 0;
            at.line = LESSER(at.line, place.stored_extent - 1);
        }
        cursor c = within_tile(s, place, at.along, at.line, at.cell);
        c.end = place.loaded_extent - at.along;
        load(s, c, whole || !LOAD_RAGGED, values[item]);
    }
    UNROLL
    for (int item = 0; item < LOADS; item++) {
        const spot at = spot_of(item, TILE_LOADED, LOAD_RUN);
        UNROLL
        for (int lane = 0; lane < LOAD_RUN; lane++)
            if (!surplus || at.line < TILE_STORED)
                tile[at.line * PITCH + (at.along + lane) * CELL + at.cell] = values[item][lane];
    }
}

INLINE void drain_tile(const stage *s, tile_place place, const bool whole, const local load_t *tile)
{
    const bool surplus = STORES * GROUP * STORE_RUN > TILE_SIZE;
    cursor runs[STORES];
    store_t values[STORES][STORE_RUN];
    bool inside[STORES];
    UNROLL
    for (int item = 0; item < STORES; item++) {
        const spot at = spot_of(item, TILE_STORED, STORE_RUN);
        inside[item] = (whole && !surplus) ||
                       (at.along < place.stored_extent && at.line < place.loaded_extent);
        runs[item] = within_tile(s, place, at.line, at.along, at.cell);
        if (!inside[item])
            continue;
        load_t crossed[STORE_RUN];
        UNROLL
        for (int lane = 0; lane < STORE_RUN; lane++)
            crossed[lane] = tile[(at.along + lane) * PITCH + at.line * CELL + at.cell];
        store(s, runs[item], true, crossed, values[item]);
    }
    UNROLL
    for (int item = 0; item < STORES; item++)
        if (inside[item])
            write(s, runs[item], true, values[item]);
}

STAGE_KERNEL(tile)
{
    OPEN_STAGE(s);
    local load_t crossing[TILE_STORED * PITCH];
    const tile_place place = find_tile(s);
    const bool whole = place.loaded_extent == TILE_LOADED && place.stored_extent == TILE_STORED;

    if (whole)
        fill_tile(s, place, true, crossing);
    else
        fill_tile(s, place, false, crossing);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (whole)
        drain_tile(s, place, true, crossing);
    else
        drain_tile(s, place, false, crossing);
}
