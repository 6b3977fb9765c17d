/* A tile is a run of results along the last axis. For each row, a work-item loads the samples of a
 * SEGMENT of taps, and adds each tap's products to all the results that have them. The sums lie by
 * phase, so that those of one tap are consecutive.
 *
 *   PLAIN_TERMS  are added between two compensations */

enum { INNER = RANK - 1 };

#define RATE(name) (CHANGES_RATE(INNER) ? EXTENT(name) : 1)

/* Adds one term to `lanes` results of one phase. `samples` begins with sample `earliest`. */
INLINE void add_term(const stage *s, cursor taps, terms t, index_t term,
                     const load_t *restrict samples, index_t earliest, index_t lanes,
                     value_t *restrict sums)
{
    const index_t step = RATE(ADVANCE), sample = t.sample - term,
                  left = EXTENT(ALONG(INNER, SAMPLES)) - sample;
    const index_t begin = sample < 0 ? (step - 1 - sample) / step : 0;
    const index_t end = left > (lanes - 1) * step ? lanes : (left + step - 1) / step;
    const load_tap_t tap = tap_at(s, taps, INNER, t.tap + term * tap_step(s, INNER));
    for (index_t lane = begin; lane < end; lane++)
        sums[lane] = add_product(sums[lane], tap, samples[sample - earliest + lane * step]);
}

INLINE void filter_tile(const stage *s, index_t tile)
{
    index_t first[RANK];
    const cursor line = locate_tile(s, tile, first);
    const index_t count =
        LESSER(EXTENT(ALONG(INNER, RESULTS)) - first[INNER], EXTENT(ALONG(INNER, TILE_RESULTS)));
    const index_t phases = LESSER(RATE(PERIOD), count), pitch = (count + phases - 1) / phases;
    const index_t oldest = all_terms(s, INNER, first[INNER]).sample;
    const index_t newest = all_terms(s, INNER, first[INNER] + count - 1).sample;
    const index_t most_terms = EXTENT(INNER == MAIN ? MOST_TERMS : ALONG(INNER, TAPS));
    value_t low[2 * STORE_RUN], high[2 * STORE_RUN];
    for (index_t k = 0; k < phases * pitch; k++)
        low[k] = high[k] = 0;

    int plain_terms = 0;
    for (index_t row = count_rows(s, INNER, first) - 1; row >= 0; row--) {
        cursor signal = line, taps = line;
        enter_row(s, INNER, first, row, &signal, &taps);
        for (index_t begin = 0; begin < most_terms; begin += SEGMENT) {
            const index_t end = LESSER(begin + SEGMENT, most_terms),
                          earliest = GREATER(oldest + 1 - end, 0);
            load_t samples[LOAD_RUN];
            cursor c = advance(s, signal, INNER, earliest);
            c.end =
                GREATER(LESSER(newest + 1 - begin, EXTENT(ALONG(INNER, SAMPLES))) - earliest, 0);
            load(s, c, false, samples);
            for (index_t term = begin; term < end; term++) {
                for (index_t phase = 0; phase < phases; phase++) {
                    const terms t = all_terms(s, INNER, first[INNER] + phase);
                    const index_t lanes = pitch - ((pitch - 1) * phases + phase >= count);
                    if (term < t.count)
                        add_term(s, taps, t, term, samples, earliest, lanes, low + phase * pitch);
                }
                if (COMPENSATES && ++plain_terms % PLAIN_TERMS == 0)
                    for (index_t k = 0; k < phases * pitch; k++)
                        compensate(&high[k], &low[k]);
            }
        }
    }

    value_t results[2 * STORE_RUN];
    for (index_t phase = 0; phase < phases; phase++)
        for (index_t lane = 0; lane < pitch; lane++)
            results[lane * phases + phase] = high[phase * pitch + lane] + low[phase * pitch + lane];
    cursor c = line;
    EACH_AXIS(axis)
        c = advance(s, c, axis, first[axis]);
    c.end = count;
    const bool whole = false;
    STORE_AND_WRITE(results)
}

STAGE_KERNEL(fir)
{
    OPEN_STAGE(s);
    const index_t begin = GROUP_ID * EXTENT(TILES_PER_ITEM);
    const index_t end = LESSER(begin + EXTENT(TILES_PER_ITEM), EXTENT(TILE_COUNT));
    for (index_t tile = begin; tile < end; tile++)
        filter_tile(s, tile);
}
