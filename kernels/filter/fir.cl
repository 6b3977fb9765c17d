/* A direct convolution. The first KEPT axes choose a line, and a group has a tile of the others.
 * Each of those stands for the results, the samples and the taps along it, so a cursor is good for
 * one of the three. A channel is an axis with one tap.
 *
 *   VALUE_DTYPE  of the sums. The samples and the taps may be real where it is complex
 *   MAIN         the axis with the most taps
 *   RESAMPLES    the rate changes along it. Every PERIOD results then take ADVANCE more samples,
 *                and the first lies PHASE taps into the filter
 *   COMPENSATES  a plain sum would have too many terms
 *
 * RESULTS, SAMPLES, TAPS, OFFSETS, TILES and TILE_RESULTS have a parameter for each tiled axis. */

typedef VALUE_DTYPE value_t;

#define ALONG(axis, name) (name + (axis)-KEPT)
#define EACH_AXIS(axis) \
    UNROLL              \
    for (int axis = RANK - 1; axis >= KEPT; axis--)
#define CHANGES_RATE(axis) (RESAMPLES && (axis) == MAIN)

INLINE value_t add_product(value_t sum, load_tap_t tap, load_t sample)
{
#if BOTH_COMPLEX
    return sum + tap.x * sample + tap.y * (value_t)(-sample.y, sample.x);
#else
    return sum + tap * sample;
#endif
}

/* Adds `low` to `high`, and keeps the rounding error in `low`, unless the sum is not finite. */
INLINE void compensate(value_t *high, value_t *low)
{
    const value_t sum = *high + *low, error = *low - (sum - *high);
    *low = fabs(sum) < INFINITY ? error : 0;
    *high = sum;
}

/* Gives the cursor of a tile's line, and its first result along each axis. */
INLINE cursor locate_tile(const stage *s, index_t tile, index_t *first)
{
    EACH_AXIS(axis)
        first[axis] = take_digit(s, &tile, ALONG(axis, TILES)) * EXTENT(ALONG(axis, TILE_RESULTS));
    return locate(s, origin(), tile, 0, KEPT);
}

/* The terms of one result along one axis. Each has an earlier sample and a later tap than the last.
 */
typedef struct {
    index_t sample, tap, count;
} terms;

INLINE index_t tap_step(const stage *s, const int axis)
{
    return CHANGES_RATE(axis) ? EXTENT(UP) : 1;
}

/* Some of their samples may lie outside the signal. */
INLINE terms all_terms(const stage *s, const int axis, index_t result)
{
    terms t = {result + EXTENT(ALONG(axis, OFFSETS)), 0, EXTENT(ALONG(axis, TAPS))};
    if (CHANGES_RATE(axis)) {
        index_t within = take_digit(s, &result, PERIOD) * EXTENT(DOWN) + EXTENT(PHASE);
        t.tap = take_digit(s, &within, UP);
        t.sample = result * EXTENT(ADVANCE) + within + EXTENT(ALONG(axis, OFFSETS));
        t.count = quotient(s, t.count - t.tap + EXTENT(UP) - 1, UP);
    }
    return t;
}

INLINE terms existing_terms(const stage *s, const int axis, index_t result)
{
    terms t = all_terms(s, axis, result);
    const index_t late = LESSER(GREATER(t.sample + 1 - EXTENT(ALONG(axis, SAMPLES)), 0), t.count);
    t.count = GREATER(LESSER(t.count, t.sample + 1) - late, 0);
    t.sample -= late;
    t.tap += late * tap_step(s, axis);
    return t;
}

/* A row is the terms along the axis `inner`, with one along each of the others. */
INLINE index_t count_rows(const stage *s, const int inner, const index_t *result)
{
    index_t rows = 1;
    EACH_AXIS(axis)
        rows *= axis == inner ? 1 : existing_terms(s, axis, result[axis]).count;
    return rows;
}

INLINE void enter_row(const stage *s, const int inner, const index_t *result, index_t row,
                      cursor *samples, cursor *taps)
{
    EACH_AXIS(axis) {
        if (axis != inner) {
            const terms t = existing_terms(s, axis, result[axis]);
            const index_t term = row % t.count;
            row /= t.count;
            *samples = advance(s, *samples, axis, t.sample - term);
            *taps = advance(s, *taps, axis, t.tap + term * tap_step(s, axis));
        }
    }
}

INLINE load_tap_t tap_at(const stage *s, cursor row, const int axis, index_t index)
{
    load_tap_t tap;
    load_tap(s, advance(s, row, axis, index), true, &tap);
    return tap;
}
