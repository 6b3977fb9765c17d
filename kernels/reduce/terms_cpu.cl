/* A template: one reducer's part in reduce_cpu.cl. */

/* Takes BATCH whole runs, of which `runs` has the places. A variance first combines
 * each lane's terms plainly, in loops that are vectorised, and then updates its state once. */
INLINE void take_batch(const stage *s, const cursor *runs, term (*terms)[TERMS_RUN], state *totals)
{
    enum { RUN = TERMS_RUN };
#if REDUCER == WELFORD && !MERGING && !COMPLEX
    value_t shifts[RUN], squares[RUN];
    for (int lane = 0; lane < RUN; lane++) {
        value_t shift = 0, square = 0;
        EACH(item, BATCH)
            shift += terms[item][lane] - terms[0][lane];
        shift *= 1 / (value_t)BATCH;
        EACH(item, BATCH) {
            const value_t distance = terms[item][lane] - terms[0][lane] - shift;
            square += distance * distance;
        }
        shifts[lane] = shift;
        squares[lane] = square;
    }
    for (int lane = 0; lane < RUN; lane++)
        absorb_moments(&totals[lane], terms[0][lane], shifts[lane], squares[lane], BATCH);
#else
    for (int item = 0; item < BATCH; item++)
        for (int lane = 0; lane < RUN; lane++)
            take(s, &totals[lane], terms[item], runs[item], lane);
#endif
}
