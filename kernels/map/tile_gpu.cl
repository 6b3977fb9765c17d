/* A tile crosses local memory: in along the input's fast axes, and out along the output's.
 *
 *   PITCH   elements between the local array's lines, padded against bank conflicts
 *   PEELED  the output's lines are not aligned: each one's runs start where it is, and its two ends
 *           are stored apart */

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

/* The elements of a stored line that come before its first run. */
INLINE int head_of(const stage *s, tile_place place, int line)
{
    return PEELED ? misalignment(s, find_stored(s, place, line, 0, 0), STORE_RUN) : 0;
}

INLINE void finish_run(const stage *s, cursor c, const bool whole, const local load_t *tile,
                       spot at, store_t *values)
{
    load_t crossed[STORE_RUN];
    UNROLL
    for (int lane = 0; lane < STORE_RUN; lane++)
        crossed[lane] = tile[(at.along + EXISTING(lane)) * PITCH + at.line * CELL + at.cell];
    store(s, c, whole, crossed, values);
}

INLINE void drain_tile(const stage *s, tile_place place, const bool whole, const local load_t *tile)
{
    const bool surplus = STORES * GROUP * STORE_RUN > TILE_SIZE;
    const int lines = whole ? TILE_LOADED : place.loaded_extent;
    const int length = whole ? TILE_STORED : place.stored_extent;
    cursor runs[STORES];
    store_t values[STORES][STORE_RUN];
    bool inside[STORES];
    UNROLL
    for (int item = 0; item < STORES; item++) {
        spot at = spot_of(item, TILE_LOADED, TILE_STORED, STORE_RUN);
        at.along += head_of(s, place, at.line);
        inside[item] =
            (whole && !surplus && !PEELED) || (at.along + STORE_RUN <= length && at.line < lines);
        runs[item] = find_stored(s, place, at.line, at.along, at.cell);
        if (inside[item])
            finish_run(s, runs[item], true, tile, at, values[item]);
    }
    UNROLL
    for (int item = 0; item < STORES; item++)
        if (inside[item])
            write(s, runs[item], true, values[item]);
}

INLINE void drain_ends(const stage *s, tile_place place, const local load_t *tile)
{
    for (int flat = ITEM_ID; flat < 2 * place.loaded_extent; flat += GROUP) {
        const int line = flat >> 1, head = LESSER(head_of(s, place, line), place.stored_extent);
        const int tail = (place.stored_extent - head) & (STORE_RUN - 1);
        const spot at = {flat & 1 ? place.stored_extent - tail : 0, line, 0};
        cursor c = find_stored(s, place, line, at.along, 0);
        c.end = flat & 1 ? tail : head;
        if (c.end > 0) {
            store_t values[STORE_RUN];
            finish_run(s, c, false, tile, at, values);
            write(s, c, false, values);
        }
    }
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
    if (PEELED)
        drain_ends(s, place, crossing);
}
