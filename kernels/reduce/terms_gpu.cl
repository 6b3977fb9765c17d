/* A template: one reducer's part in reduce_gpu.cl. */

#define REDUCED_LANES (GROUP / KEPT_LANES)
#define TOTALS (COLUMNS ? TERMS_RUN : 1)

/* Takes the first `count` of a work-item's runs. With `inside`, that is all of them. */
INLINE void take_terms(const stage *s, const cursor *runs, const bool inside, int count,
                       term (*terms)[TERMS_RUN], state *totals)
{
    enum { RUN = TERMS_RUN };
#if REDUCER == WELFORD && !MERGING && !COLUMNS && !RAGGED
    if (inside) {
        bool all[ITEMS * RUN];
        EACH(k, ITEMS * RUN)
            all[k] = true;
        absorb_batch(totals, terms[0], all, ITEMS * RUN);
        return;
    }
#endif
    EACH(item, ITEMS) {
        const cursor c = runs[item];
        if (!inside && item >= count)
            continue;
        if (COLUMNS || !RAGGED || (c.first == 0 && c.end == RUN)) {
            EACH_LANE
                take(s, &totals[lane % TOTALS], terms[item], c, lane);
            continue;
        }
        EACH_LANE {
            if (lane >= c.first && lane < c.end)
                take(s, &totals[0], terms[item], c, lane);
        }
    }
}

/* Merges the totals of one kept run as a tree, into those of its first work-item. */
INLINE void merge_lanes(local state (*offered)[GROUP], int reduced_lane, state *totals)
{
    for (int distance = REDUCED_LANES / 2; distance > 0; distance /= 2) {
        EACH(k, TOTALS)
            if (reduced_lane >= distance && reduced_lane < 2 * distance)
                offered[k][ITEM_ID] = totals[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        const int partner = ITEM_ID + distance * (COLUMNS ? KEPT_LANES : 1);
        EACH(k, TOTALS)
            if (reduced_lane < distance) {
                const state other = offered[k][partner];
                merge(&totals[k], &other);
            }
    }
}
