/* A tile crosses local memory: in along the input's fast axes, and out along the output's.
 *
 *   PITCH        elements between the local array's lines, padded against bank conflicts
 *   STORE_READS  the store reads arrays. No read can pass a write, so all writes then come last */

enum {
    WARP = 32,
    TILE_SIZE = TILE_LOADED * TILE_STORED * CELL,
    LOADS = (TILE_SIZE / LOAD_RUN + GROUP - 1) / GROUP,
    STORES = (TILE_SIZE / STORE_RUN + GROUP - 1) / GROUP,
};

typedef struct {
    int along, line, cell;
} spot;

/* The work-item's run number `item`, in `lines` of `length` cells, with runs of `lanes`. Where it
 * can, a warp takes whole lines, so that a work-item's runs share their line's index calculation.
 */
INLINE spot spot_of(const int item, const int lines, const int length, const int lanes)
{
    const uint per_line = length / lanes * CELL;
    const bool by_warps = per_line % WARP == 0 && GROUP >= WARP && lines * WARP % GROUP == 0;
    const uint team = by_warps ? WARP : per_line, steps = per_line / team;
    const bool regular = GROUP % team == 0;
    const uint id = regular ? ITEM_ID : ITEM_ID + item * GROUP,
               column = id % team + item % steps * team;
    const spot at = {
        column / CELL * lanes,
        id / team + (regular ? item / steps * (GROUP / team) : 0),
        column % CELL,
    };
    return at;
}

/* At an edge, a run that would stick out moves back inside and is read twice: that needs no branch.
 */
INLINE void fill_tile(const stage *s, tile_place place, const bool whole, local load_t *tile)
{
    const bool surplus = LOADS * GROUP * LOAD_RUN > TILE_SIZE;
    spot spots[LOADS];
    load_t values[LOADS][LOAD_RUN];
    UNROLL
    for (int item = 0; item < LOADS; item++) {
        spot at = spot_of(item, TILE_STORED, TILE_LOADED, LOAD_RUN);
        if (!whole || (surplus && item == LOADS - 1)) {
            at.along = LESSER(at.along, place.loaded_extent - LOAD_RUN);
            at.line = LESSER(at.line, place.stored_extent - 1);
        }
        load(s, find_loaded(s, place, at.line, at.along, at.cell), true, values[item]);
        spots[item] = at;
    }
    UNROLL
    for (int item = 0; item < LOADS; item++) {
        const spot at = spots[item];
        UNROLL
        for (int lane = 0; lane < LOAD_RUN; lane++)
            if (whole || lane == LOAD_RUN - 1 || at.along + lane >= 0)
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
        const spot at = spot_of(item, TILE_LOADED, TILE_STORED, STORE_RUN);
        inside[item] = (whole && !surplus) ||
                       (at.along < place.stored_extent && at.line < place.loaded_extent);
        runs[item] = find_stored(s, place, at.line, at.along, at.cell);
        if (!inside[item])
            continue;
        load_t crossed[STORE_RUN];
        UNROLL
        for (int lane = 0; lane < STORE_RUN; lane++)
            crossed[lane] = tile[(at.along + lane) * PITCH + at.line * CELL + at.cell];
        store(s, runs[item], true, crossed, values[item]);
        if (!STORE_READS)
            write(s, runs[item], true, values[item]);
    }
    UNROLL
    for (int item = 0; item < STORES; item++)
        if (STORE_READS && inside[item])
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
