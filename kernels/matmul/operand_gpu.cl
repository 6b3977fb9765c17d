/* A template: brings a step's slice of one factor to local memory, where it lies with the depth
 * first. The work-items fetch runs into registers, and put them down a step later.
 *
 *   SIDE         0 for the factor that has the rows, and 1 for the one that has the columns
 *   ALONG_DEPTH  its runs lie along the depth. Either way their axis holds a whole number of them
 */

#define OF_SIDE(name) INSTANCE(name, SIDE)

/* The padding keeps a slice's lines in different banks, and aligned. */
enum {
    OF_SIDE(WIDTH) = SIDE ? TILE_COLUMNS : TILE_ROWS,
    OF_SIDE(PITCH) = OF_SIDE(WIDTH) + 16 / sizeof(number_t),
    OF_SIDE(RUNS) = OF_SIDE(WIDTH) * DEPTH / FACTOR_RUN,
    OF_SIDE(FETCHES) = (OF_SIDE(RUNS) + GROUP - 1) / GROUP,
    OF_SIDE(HELD) = OF_SIDE(FETCHES) * FACTOR_RUN,
};

/* Where in the slice a work-item's run begins. False if it has none. */
INLINE bool OF_SIDE(find_run)(const int fetch, int *term, int *place)
{
    const uint run = fetch * GROUP + ITEM_ID;
    const uint per_line = (ALONG_DEPTH ? DEPTH : OF_SIDE(WIDTH)) / FACTOR_RUN;
    *(ALONG_DEPTH ? term : place) = run % per_line * FACTOR_RUN;
    *(ALONG_DEPTH ? place : term) = run / per_line;
    return OF_SIDE(RUNS) % GROUP == 0 || run < OF_SIDE(RUNS);
}

/* A run past the matrix's edge repeats the last one. */
INLINE void OF_SIDE(fetch)(const stage *s, cursor step, index_t first, number_t *held)
{
    enum { AXIS = ROWS_AXIS + SIDE };
    EACH(fetch, OF_SIDE(FETCHES)) {
        int term, place;
        OF_SIDE(find_run)(fetch, &term, &place);
        const index_t last_place = EXTENT(AXIS) - (ALONG_DEPTH ? 1 : FACTOR_RUN);
        const int last_term = step.end - (ALONG_DEPTH ? FACTOR_RUN : 1);
        const cursor c = advance(s, step, AXIS, LESSER(first + place, last_place));
        value_t run[FACTOR_RUN];
        OF_SIDE(load)(s, advance(s, c, DEPTH_AXIS, LESSER(term, last_term)), true, run);
        EACH(lane, FACTOR_RUN)
            held[fetch * FACTOR_RUN + lane] = run[lane];
    }
}

/* What lies past a short step's `terms` is 0. */
INLINE void OF_SIDE(mask)(number_t *held, int terms)
{
    EACH(k, OF_SIDE(HELD)) {
        int term, place;
        OF_SIDE(find_run)(k / FACTOR_RUN, &term, &place);
        held[k] = term < terms ? held[k] : (number_t)0;
    }
}

INLINE void OF_SIDE(put)(local number_t (*slice)[OF_SIDE(PITCH)], const number_t *held)
{
    EACH(fetch, OF_SIDE(FETCHES)) {
        int term, place;
        if (OF_SIDE(find_run)(fetch, &term, &place)) {
            EACH(lane, FACTOR_RUN)
                slice[term + (ALONG_DEPTH ? lane : 0)][place + (ALONG_DEPTH ? 0 : lane)] =
                    held[fetch * FACTOR_RUN + lane];
        }
    }
}
