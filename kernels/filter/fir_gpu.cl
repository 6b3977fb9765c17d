/* A group loads its tile's samples, with their halo, into local memory. Each work-item then sums a
 * run of results of one phase, which share their samples in registers. The results cross local
 * memory, so that they go out in the order of the output.
 *
 * A filter that takes ADVANCE samples a period has them dealt into as many rows, so that along a
 * row neighbouring results of one phase have neighbouring samples. The taps of each row are padded
 * with zeros to BLOCKS of BLOCK, and the signal is padded too. A zero times an infinity is NaN, as
 * is the error of an infinite sum, so a result that is NaN is summed again from just its own terms.
 *
 *   HAS_TILE     else the samples or the taps do not fit, and all results are summed that way
 *   RUN_RESULTS  in a run: odd, so that neighbouring runs start in different banks
 *   FEW_BLOCKS   BLOCKS, if that is small; or 0
 *   IS_SHORT     all the terms may be added in one chain
 *   BLOCK_PITCH  the room for a block of taps
 *   BATCH        samples that a work-item loads at a time
 *   LOCAL_BYTES  hold the taps and, from TILE_START, the samples; and then the results
 *
 * PITCHES and RESULT_PITCHES have a parameter for each tiled axis. LOAD_WALK and STORE_WALK each
 * have those of a walk. */

/* The work-items share out a cross-section of the tile, which is a few lanes thick along one axis.
 * Each then walks along that axis, so that it divides only once. BASES has the extents of the
 * section. */
enum { AXIS, SPAN, SECTION, BASES };

/* The section of a plain line is the group, and the compiler knows all its strides. */
enum { IS_LINE = RANK == KEPT + 1 && !RESAMPLES };

INLINE index_t section_of(const stage *s, const int walk)
{
    return IS_LINE ? GROUP : EXTENT(walk + SECTION);
}

/* Gives the place of a walk's first element, and its stride along each axis. */
INLINE void start_walk(const stage *s, const int walk, index_t flat, index_t *own, index_t *strides)
{
    EACH_AXIS(axis) {
        own[axis] = axis == KEPT ? flat : take_digit(s, &flat, ALONG(axis, walk + BASES));
        const bool walks = RANK == KEPT + 1 || axis == KEPT + EXTENT(walk + AXIS);
        strides[axis] = IS_LINE ? GROUP : walks ? EXTENT(ALONG(axis, walk + BASES)) : 0;
    }
}

INLINE cursor move_by(const stage *s, cursor c, const index_t *steps)
{
    EACH_AXIS(axis)
        c = advance(s, c, axis, steps[axis]);
    return c;
}

INLINE value_t sum_terms(const stage *s, cursor line, const index_t *result)
{
    const terms t = existing_terms(s, MAIN, result[MAIN]);
    value_t high = 0, low = 0;
    for (index_t row = count_rows(s, MAIN, result) - 1; row >= 0; row--) {
        cursor samples = line, taps = line;
        enter_row(s, MAIN, result, row, &samples, &taps);
        NO_UNROLL
        for (index_t first = 0; first < t.count; first += 4) {
            EACH(k, 4) {
                const index_t term = LESSER(first + k, t.count - 1);
                load_t sample;
                load(s, advance(s, samples, MAIN, t.sample - term), true, &sample);
                const load_tap_t tap = tap_at(s, taps, MAIN, t.tap + term * tap_step(s, MAIN));
                if (first + k < t.count)
                    low = add_product(low, tap, sample);
            }
            compensate(&high, &low);
        }
    }
    return high + low;
}

#if HAS_TILE

/* The taps lie by phase, by their places along the other axes, by row and by block, and in the
 * order of their samples. */
INLINE load_tap_t tap_of_slot(const stage *s, cursor line, uint slot)
{
    index_t rest = slot / BLOCK_PITCH;
    index_t place = take_digit(s, &rest, BLOCKS) * BLOCK + slot % BLOCK_PITCH;
    if (RESAMPLES)
        place = place * EXTENT(ADVANCE) + take_digit(s, &rest, MAIN_ROWS);
    EACH_AXIS(axis)
        if (axis != MAIN)
            line = advance(s, line, axis,
                           EXTENT(ALONG(axis, TAPS)) - 1 - take_digit(s, &rest, ALONG(axis, TAPS)));
    const terms t = all_terms(s, MAIN, rest);
    const index_t term = EXTENT(MOST_TERMS) - 1 - place;
    return term >= 0 && term < t.count ? tap_at(s, line, MAIN, t.tap + term * tap_step(s, MAIN))
                                       : 0;
}

/* Where in the tile the samples lie along one axis. */
INLINE int place_of(const stage *s, const int axis, index_t sample)
{
    const int row = CHANGES_RATE(axis) ? take_digit(s, &sample, ADVANCE) : 0;
    return row * EXTENT(ALONG(MAIN, PITCHES)) +
           sample * (axis == MAIN ? 1 : EXTENT(ALONG(axis, PITCHES)));
}

INLINE bool is_below(index_t index, index_t count)
{
    return WIDE ? (ulong)index < (ulong)count : (uint)index < (uint)count;
}

INLINE void load_samples(const stage *s, cursor line, const index_t *first, local load_t *tile)
{
    NO_UNROLL
    for (uint flat = ITEM_ID; flat < section_of(s, LOAD_WALK); flat += GROUP) {
        index_t own[RANK], strides[RANK];
        start_walk(s, LOAD_WALK, flat, own, strides);
        index_t stride = 0, left = 0, sample = 0, samples = 0;
        int place = 0, pitch = 0;
        bool exists = true;
        EACH_AXIS(axis) {
            place += place_of(s, axis, own[axis]);
            pitch += place_of(s, axis, strides[axis]);
            left = strides[axis] ? EXTENT(LOAD_WALK + SPAN) - own[axis] : left;
            own[axis] += all_terms(s, axis, first[axis]).sample + 1 -
                         EXTENT(axis == MAIN ? MOST_TERMS : ALONG(axis, TAPS));
            stride += strides[axis];
            sample = strides[axis] ? own[axis] : sample;
            samples = strides[axis] ? EXTENT(ALONG(axis, SAMPLES)) : samples;
            exists &= strides[axis] || is_below(own[axis], EXTENT(ALONG(axis, SAMPLES)));
        }
        samples = exists ? GREATER(LESSER(samples, sample + left), 0) : 0;

        NO_UNROLL
        for (cursor c = move_by(s, line, own); left > 0; left -= BATCH * stride) {
            load_t batch[BATCH];
            EACH(k, BATCH) {
                batch[k] = 0;
                if (is_below(sample, samples))
                    load(s, c, true, &batch[k]);
                c = move_by(s, c, strides);
                sample += stride;
            }
            EACH(k, BATCH) {
                if (k * stride < left)
                    tile[place] = batch[k];
                place += pitch;
            }
        }
    }
}

INLINE void add_block(const local load_tap_t *taps, const local load_t *row, value_t *high,
                      value_t *low)
{
    load_t samples[RUN_RESULTS + BLOCK - 1];
    EACH(k, RUN_RESULTS + BLOCK - 1)
        samples[k] = row[k];
    EACH(r, RUN_RESULTS) {
        value_t part = COMPENSATES ? low[r] : IS_SHORT ? high[r] : 0;
        EACH(k, BLOCK)
            part = add_product(part, taps[k], samples[r + k]);
        const value_t sum = IS_SHORT ? part : high[r] + part;
        low[r] = COMPENSATES ? part - (sum - high[r]) : 0;
        high[r] = sum;
    }
}

/* `corner` is the run's place in the tile, as if it were of the first phase. */
INLINE void sum_run(const stage *s, const local load_tap_t *taps, const local load_t *corner,
                    int phase, value_t *sums)
{
    enum { SLOWEST = KEPT + (MAIN == KEPT), HAS_ROWS = RESAMPLES || RANK > KEPT + 1 };
    const index_t lead = all_terms(s, MAIN, phase).sample - EXTENT(ALONG(MAIN, OFFSETS));
    value_t low[RUN_RESULTS];
    EACH(r, RUN_RESULTS)
        sums[r] = low[r] = 0;
    taps += phase * EXTENT(ROWS) * EXTENT(BLOCKS) * BLOCK_PITCH;
    NO_UNROLL
    for (index_t row = 0; row < (HAS_ROWS ? EXTENT(ROWS) : 1); row++) {
        index_t rest = row;
        const local load_t *samples = corner;
        if (RESAMPLES)
            samples += place_of(s, MAIN, lead + rest);
        EACH_AXIS(axis)
            if (axis != MAIN && !RESAMPLES)
                samples += place_of(
                    s, axis, axis == SLOWEST ? rest : take_digit(s, &rest, ALONG(axis, TAPS)));
        EACH(block, FEW_BLOCKS)
            add_block(taps + block * BLOCK_PITCH, samples + block * BLOCK, sums, low);
        NO_UNROLL
        for (int block = 0; block < EXTENT(BLOCKS) && !FEW_BLOCKS; block++)
            add_block(taps + block * BLOCK_PITCH, samples + block * BLOCK, sums, low);
        taps += EXTENT(BLOCKS) * BLOCK_PITCH;
    }
    EACH(r, COMPENSATES ? RUN_RESULTS : 0)
        sums[r] += low[r];
}

#endif

INLINE void store_results(const stage *s, cursor line, const index_t *first,
                          const local value_t *results)
{
    NO_UNROLL
    for (uint flat = ITEM_ID; flat < section_of(s, STORE_WALK); flat += GROUP) {
        index_t own[RANK], strides[RANK], stride = 0, left = 0;
        start_walk(s, STORE_WALK, flat, own, strides);
        int place = 0, pitch = 0;
        bool exists = true;
        EACH_AXIS(axis) {
            const int own_pitch = axis == MAIN ? 1 : EXTENT(ALONG(axis, RESULT_PITCHES));
            const index_t room = LESSER(EXTENT(ALONG(axis, RESULTS)) - first[axis],
                                        EXTENT(ALONG(axis, TILE_RESULTS))) -
                                 own[axis];
            place += own[axis] * own_pitch;
            pitch += strides[axis] * own_pitch;
            stride += strides[axis];
            left = strides[axis] ? room : left;
            exists &= room > 0;
            own[axis] += first[axis];
        }

        left = exists ? left : 0;

        UNROLL_FOUR
        for (cursor c = move_by(s, line, own); left > 0; left -= stride, place += pitch) {
            const value_t result = results[place];
            const bool whole = true;
            STORE_AND_WRITE(&result)
            c = move_by(s, c, strides);
        }
    }
}

STAGE_KERNEL(fir)
{
    OPEN_STAGE(s);
    local uint4 room[LOCAL_BYTES / sizeof(uint4)];
    local value_t *results = (local value_t *)room;
    index_t first[RANK], own[RANK];
    const cursor line = locate_tile(s, GROUP_ID, first);

    /* The work-item's first result, in the tile. */
    const int period = HAS_TILE && RESAMPLES ? EXTENT(PERIOD) : 1;
    index_t rest = ITEM_ID;
    const int run = take_digit(s, &rest, RUNS),
              phase = HAS_TILE && RESAMPLES ? take_digit(s, &rest, PERIOD) : 0;
    own[MAIN] = run * RUN_RESULTS * period + phase;
    int corner = run * RUN_RESULTS, place = own[MAIN];
    EACH_AXIS(axis) {
        if (axis != MAIN) {
            own[axis] = take_digit(s, &rest, ALONG(axis, TILE_RESULTS));
            corner += own[axis] * EXTENT(ALONG(axis, PITCHES));
            place += own[axis] * EXTENT(ALONG(axis, RESULT_PITCHES));
        }
    }
    const bool is_active = rest == 0;

    value_t sums[RUN_RESULTS], all = 0;
    EACH(r, RUN_RESULTS)
        sums[r] = NAN;
#if HAS_TILE
    local load_t *tile = (local load_t *)(room + EXTENT(TILE_START));
    local load_tap_t *taps = (local load_tap_t *)room;

    /* The first taps are on their way while the samples load. */
    const load_tap_t tap = ITEM_ID < EXTENT(TAP_SLOTS) ? tap_of_slot(s, line, ITEM_ID) : 0;
    load_samples(s, line, first, tile);
    NO_UNROLL
    for (int slot = ITEM_ID; slot < EXTENT(TAP_SLOTS); slot += GROUP)
        taps[slot] = slot < GROUP ? tap : tap_of_slot(s, line, slot);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_active)
        sum_run(s, taps, tile + corner, phase, sums);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    if (is_active) {
        EACH(r, RUN_RESULTS) {
            results[place + r * period] = sums[r];
            all += sums[r];
        }
        EACH_AXIS(axis)
            own[axis] += first[axis];
        NO_UNROLL
        for (int r = 0; r < RUN_RESULTS && OP_JOIN(isnan_, VALUE_DTYPE)(all);
             r++, own[MAIN] += period)
            if (OP_JOIN(isnan_, VALUE_DTYPE)(results[place + r * period]))
                results[place + r * period] = sum_terms(s, line, own);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    store_results(s, line, first, results);
}
