/* A template: a statement that reduces each row. A bundle's array is one flat run of values, which
 * WIDTH states take in turn so that the loop is vectorised. Each state gets the values of one row.
 *
 *   HAS_POSITIONS  a second array has each element's position, for argmin and argmax */

#define WIDTH 64
#define sum_distances OF_STATEMENT(sum_distances)
#define reduce_bundle OF_STATEMENT(reduce_bundle)

#if REDUCER == WELFORD && !COMPLEX
/* Gives each row's sum of distances from pivot + shift, or of their squares. All three arrays have
 * WIDTH elements, which repeat those of the first LANES. */
INLINE void sum_distances(const value_t *flat, long count, const value_t *pivots,
                          const value_t *shifts, const bool squared, value_t *sums)
{
    for (int k = 0; k < WIDTH; k++)
        sums[k] = 0;
    for (long first = 0; first < count; first += WIDTH) {
        const int used = LESSER(count - first, WIDTH);
        for (long k = 0; k < used; k++) {
            const value_t distance = flat[first + k] - pivots[k] - shifts[k];
            sums[k] += squared ? distance * distance : distance;
        }
    }
    for (int half_width = WIDTH / 2; half_width >= LANES; half_width /= 2)
        for (int k = 0; k < half_width; k++)
            sums[k] += sums[half_width + k];
    for (int k = WIDTH - 1; k >= LANES; k--)
        sums[k] = sums[k % LANES];
}

/* A variance takes two passes over each block, which is short enough for plain sums. */
INLINE void reduce_bundle(const value_t *flat, const long *positions, long begin, long end,
                          state *totals)
{
    enum { BLOCK = 16 * WIDTH };
    for (int lane = 0; lane < LANES; lane++)
        clear(&totals[lane]);
    for (long first = begin; first < end; first += BLOCK) {
        const int count = LESSER(end - first, BLOCK), terms = count / LANES;
        value_t pivots[WIDTH], shifts[WIDTH], sums[WIDTH];
        for (int k = 0; k < WIDTH; k++) {
            pivots[k] = flat[first + k % LANES];
            shifts[k] = 0;
        }
        sum_distances(flat + first, count, pivots, shifts, false, sums);
        for (int k = 0; k < WIDTH; k++)
            shifts[k] = sums[k] / terms;
        sum_distances(flat + first, count, pivots, shifts, true, sums);
        for (int lane = 0; lane < LANES; lane++)
            absorb_moments(&totals[lane], pivots[lane], shifts[lane], sums[lane], terms);
    }
}
#else
INLINE void reduce_bundle(const value_t *flat, const long *positions, long begin, long end,
                          state *totals)
{
    for (int k = 0; k < WIDTH; k++)
        clear(&totals[k]);
    for (long first = begin; first < end; first += WIDTH) {
        const int count = LESSER(end - first, WIDTH);
        for (long k = 0; k < count; k++) {
            value_t value = flat[first + k];
            if (COMPLEX)
                move_element(flat, k % LANES, (first + k) / LANES, &value, ELEMENTS(value_t),
                             false);
            absorb(&totals[k], value, HAS_POSITIONS ? positions[first + k] : 0);
        }
    }
    for (int half_width = WIDTH / 2; half_width >= LANES; half_width /= 2)
        for (int k = 0; k < LESSER(half_width, end - begin - half_width); k++)
            merge(&totals[k], &totals[half_width + k]);
}
#endif

#if HAS_POSITIONS
INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, const long *positions,
                      result_t *results)
{
#else
INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, result_t *results)
{
    const long *positions = 0;
#endif
    for (int row = 0; row < ROWS; row++)
        results[row] = 0;
    EACH_BUNDLE(bundle, at.rows) {
        state totals[WIDTH];
        reduce_bundle((const value_t *)part_in_array(values, bundle * LANES, 0, 0, 1, 1),
                      (const long *)part_in_array(positions, bundle * LANES, 0, 0, 1, 1),
                      FIRST_IN_AXIS * LANES, END_IN_AXIS * LANES, totals);
        for (int lane = 0; lane < LANES; lane++)
            results[bundle * LANES + lane] = result_of(&totals[lane]);
    }
}

#undef WIDTH
