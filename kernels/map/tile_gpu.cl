/* A tile crosses local memory: in along the input's fast axes, and out along the output's.
 *
 *   PITCH        elements between the local array's lines, padded against bank conflicts
 *   STORE_READS  the store reads arrays. No read can pass a write, so all writes then come last
 *
 * Where the stored lines are not aligned, at most one of these aligns their runs all the same:
 *
 *   HALO    each stored line begins early, at a multiple of this many elements of the output. As
 *           many more lines are loaded, before the tile's own
 *   JOINED  the stored lines are whole, and follow one another in the output: they are one line */

enum {
    WARP = 32,
    LINES = HALO + TILE_STORED,
    LOADED_ELEMENTS = TILE_LOADED * LINES * CELL,
    STORED_ELEMENTS = TILE_LOADED * TILE_STORED * CELL,
    LOADS = (LOADED_ELEMENTS / LOAD_RUN + GROUP - 1) / GROUP,
    STORES = (STORED_ELEMENTS / STORE_RUN + JOINED + GROUP - 1) / GROUP,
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
    const bool surplus = LOADS * GROUP * LOAD_RUN > LOADED_ELEMENTS;
    spot spots[LOADS];
    load_t values[LOADS][LOAD_RUN];
    UNROLL
    for (int item = 0; item < LOADS; item++) {
        spot at = spot_of(item, LINES, TILE_LOADED, LOAD_RUN);
        at.line -= HALO;
        if (!whole)
            at.along = LESSER(at.along, place.loaded_extent - LOAD_RUN);
        if (!whole || (surplus && item == LOADS - 1))
            at.line = LESSER(at.line, place.stored_extent - 1);
        if (!whole && HALO)
            at.line = GREATER(at.line, -place.stored);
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

typedef struct {
    cursor c;
    int index; /* in the tile, of the first lane that exists */
    bool exists;
} stored_run;

INLINE stored_run find_run(const stage *s, tile_place place, const bool whole, const int item)
{
    const bool surplus = STORES * GROUP * STORE_RUN > STORED_ELEMENTS;
    spot at = spot_of(item, TILE_LOADED, TILE_STORED, STORE_RUN);
    stored_run run = {find_stored(s, place, at.line, at.along, at.cell)};
#if HALO
    const int excess = PAST_ALIGNMENT(advance(s, run.c, CELL_AXIS - 1, -at.along), HALO);
    run.c = advance(s, run.c, CELL_AXIS - 1, -excess);
    at.along -= excess;
    run.c.first = GREATER(-place.stored - at.along, 0);
#endif
    run.c.end = LESSER(place.stored_extent - at.along, STORE_RUN);
    run.index = (at.along + run.c.first) * PITCH + at.line * CELL + at.cell;
    run.exists = (whole || run.c.first < run.c.end) &&
                 ((whole && !surplus) || at.line < place.loaded_extent);
    return run;
}

INLINE stored_run find_joined_run(const stage *s, tile_place place, const int item)
{
    const cursor corner = find_stored(s, place, 0, 0, 0);
    const int flat = (item * GROUP + ITEM_ID) * STORE_RUN - PAST_ALIGNMENT(corner, STORE_RUN);
    stored_run run = {advance(s, corner, CELL_AXIS - 1, flat)};
    run.c.first = item == 0 ? GREATER(-flat, 0) : 0;
    run.c.end = LESSER(place.loaded_extent * place.stored_extent - flat, STORE_RUN);
    run.exists = run.c.first < run.c.end;

    index_t line = flat + run.c.first;
    const int along = take_digit(s, &line, STORED_SIZE);
    run.index = along * PITCH + line;
    return run;
}

/* A missing lane repeats its neighbour. */
INLINE void store_run(const stage *s, stored_run run, const bool whole, const local load_t *tile,
                      store_t *values)
{
    const int end = JOINED ? EXTENT(STORED_SIZE) * PITCH : 0;
    load_t column[STORE_RUN];
    UNROLL
    for (int lane = 0; lane < STORE_RUN; lane++) {
        column[lane] = tile[run.index];
        if (whole || (lane >= run.c.first && lane + 1 < run.c.end))
            run.index += PITCH;
        if (JOINED && run.index >= end)
            run.index -= end - 1;
    }
    store(s, run.c, whole, column, values);
}

INLINE void drain_tile(const stage *s, tile_place place, const bool whole, const local load_t *tile)
{
    const bool may_be_cut = STORE_RUN > 1 && (JOINED || (HALO && !whole));
    stored_run runs[STORES];
    store_t values[STORES][STORE_RUN];
    UNROLL
    for (int item = 0; item < STORES; item++) {
        const stored_run run = runs[item] =
            JOINED ? find_joined_run(s, place, item) : find_run(s, place, whole, item);
        if (!run.exists)
            continue;
        if (may_be_cut && run.c.end - run.c.first < STORE_RUN) {
            store_run(s, run, false, tile, values[item]);
            write(s, run.c, false, values[item]);
            runs[item].exists = false;
            continue;
        }
        store_run(s, run, true, tile, values[item]);
        if (!STORE_READS)
            write(s, run.c, true, values[item]);
    }
    UNROLL
    for (int item = 0; item < STORES; item++)
        if (STORE_READS && runs[item].exists)
            write(s, runs[item].c, true, values[item]);
}

STAGE_KERNEL(tile)
{
    OPEN_STAGE(s);
    local load_t lines[LINES * PITCH];
    local load_t *const tile = lines + HALO * PITCH;
    const tile_place place = find_tile(s);
    const bool whole = place.loaded_extent == TILE_LOADED && place.stored_extent == TILE_STORED &&
                       place.stored >= HALO;

    if (whole)
        fill_tile(s, place, true, tile);
    else
        fill_tile(s, place, false, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (whole && !JOINED)
        drain_tile(s, place, true, tile);
    else
        drain_tile(s, place, false, tile);
}
