/* A group is KEPT_LANES x REDUCED_LANES work-items, with the faster axis of memory first. Each
 * strides through its split, ITEMS runs at a time; then those of one kept run merge as a tree.
 *
 *   RAGGED  a line's last run may be short */

/* A product of floats is never merged with other reductions in one launch. */
#if SCALES && !MERGING
INLINE bool has_term(cursor c, int lane)
{
    return COLUMNS || !RAGGED || (lane >= c.first && lane < c.end);
}

/* Scaling every term costs more than memory does, so they are multiplied plainly if that is safe.
 * An overflow lasts to the end, but an underflow must be caught at once, unless a 0 makes it moot.
 * A work-item of a row may take only one batch, so there it looks for a 0 among the terms too, if
 * those are wide enough to leave time for that. Takes all or nothing. */
INLINE bool take_plainly(const stage *s, const cursor *runs, int count, term (*terms)[RUN],
                         state *totals)
{
    value_t products[TOTALS];
    part_t least[TOTALS];
    UNROLL
    for (int k = 0; k < TOTALS; k++) {
        products[k] = IDENTITY;
        least[k] = size_of(totals[k].significand) == 0 ? 0 : power_of_two(FRACTION_BITS - BIAS);
    }

    enum { SEEKS_ZERO = !COLUMNS && RUN <= 4 };
    bool safe = true, has_zero = false;
    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const cursor c = runs[item];
        EACH_LANE {
            value_t *product = &products[lane % TOTALS];
            if (item < count && has_term(c, lane)) {
                *product = combine(*product, terms[item][lane]);
                has_zero |= SEEKS_ZERO && size_of(terms[item][lane]) == 0;
            }
            safe &= size_of(*product) >= least[lane % TOTALS];
        }
    }
    safe |= has_zero;
    UNROLL
    for (int k = 0; k < TOTALS; k++)
        safe &= VALUE_OP(isfinite)(products[k]);
    if (!safe)
        return false;

    UNROLL
    for (int k = 0; k < TOTALS; k++)
        absorb(&totals[k], products[k], 0);
    return true;
}

/* Loads the terms again, as keeping them for this rare case would double the registers. */
INLINE void take_scaled(const stage *s, cursor kept, index_t first, int count, state *totals)
{
    NO_UNROLL
    for (int item = 0; item < count; item++) {
        const cursor c = locate_reduced(s, kept, first + item * REDUCED_LANES);
        term terms[RUN];
        load(s, c, !RAGGED, terms);
        EACH_LANE
            if (has_term(c, lane))
                absorb(&totals[lane % TOTALS], terms[lane], 0);
    }
}
#endif

#define DECLARE_TERMS(k) term_##k terms##k[ITEMS][RUN];
#define TAKE_TERMS(k) take_terms_##k(s, runs, inside, count, terms##k, totals##k);
#define LOAD_RUNS(is_whole)          \
    EACH(item, ITEMS) {              \
        const cursor c = runs[item]; \
        const bool whole = is_whole; \
        LOAD_TERMS                   \
    }

/* Runs past `end` read the split's last one again, and count for nothing. */
INLINE void take_runs(const stage *s, cursor kept, index_t first, index_t end,
                      const bool inside REDUCERS(TOTALS_PARAMETER))
{
    cursor runs[ITEMS];
    bool whole = true;
    UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const index_t flat = first + item * REDUCED_LANES;
        runs[item] = locate_reduced(s, kept, inside ? flat : LESSER(flat, end - 1));
        whole &= !RAGGED || OVERLAPPED || runs[item].end == RUN;
    }

    REDUCERS(DECLARE_TERMS)
    if (whole) {
        LOAD_RUNS(true)
    } else {
        LOAD_RUNS(false)
    }

    const int count = inside ? ITEMS : (end - first + REDUCED_LANES - 1) / REDUCED_LANES;
#if SCALES && !MERGING
    if (!take_plainly(s, runs, count, terms0, totals0))
        take_scaled(s, kept, first, count, totals0);
#else
    REDUCERS(TAKE_TERMS)
#endif
}

#define CLEAR_TOTALS(k)          \
    state_##k totals##k[TOTALS]; \
    EACH(lane, TOTALS)           \
        clear_##k(&totals##k[lane]);
#define MERGE_LANES(k)                         \
    local state_##k offered##k[TOTALS][GROUP]; \
    merge_lanes_##k(offered##k, reduced_lane, totals##k);

STAGE_KERNEL(reduce)
{
    OPEN_STAGE(s);
    const int kept_lane = COLUMNS ? (uint)ITEM_ID % KEPT_LANES : (uint)ITEM_ID / REDUCED_LANES;
    const int reduced_lane = COLUMNS ? (uint)ITEM_ID / KEPT_LANES : (uint)ITEM_ID % REDUCED_LANES;
    index_t split = GROUP_ID;
    const index_t flat = take_digit(s, &split, KEPT_BLOCKS) * KEPT_LANES + kept_lane;
    const bool active = flat < EXTENT(KEPT_COUNT);
    const cursor kept = locate_kept(s, flat);

    REDUCERS(CLEAR_TOTALS)

    const index_t begin = split * EXTENT(SPLIT_LENGTH);
    const index_t end =
        active ? begin + LESSER(EXTENT(REDUCED_COUNT) - begin, EXTENT(SPLIT_LENGTH)) : 0;
    index_t next = begin + reduced_lane;
    NO_UNROLL
    for (; next + (ITEMS - 1) * REDUCED_LANES < end; next += ITEMS * REDUCED_LANES)
        take_runs(s, kept, next, end, true REDUCERS(PASS_TOTALS));
    if (ITEMS > 1 && next < end)
        take_runs(s, kept, next, end, false REDUCERS(PASS_TOTALS));

#if GROUP > KEPT_LANES
    REDUCERS(MERGE_LANES)
#endif

    if (active && reduced_lane == 0)
        conclude(s, kept, !(COLUMNS && RAGGED), split REDUCERS(PASS_TOTALS));
}
