/* A template: a row program's statement that transforms real lines of odd length as twins. A
 * work-item holds the same points of both: slot 2 * k + twin is slot k of the passes. The twins are
 * half of a tile's lines apart.
 *
 *   TWIN_NORMS  the partial norms of each twin, which lie at the end of their local memory
 *
 * The other defines are those of fft_gpu.cl. */

#define sum_squares OF_STATEMENT(sum_squares)
#define own_norm OF_STATEMENT(own_norm)
#define balance OF_STATEMENT(balance)
#define twiddle_twins OF_STATEMENT(twiddle_twins)

#define BINS (LENGTH / 2 + 1)
#define GIVEN (C2R ? BINS : LENGTH)
#define EACH_AMONG(count, slot, radix) \
    EACH(slot, POINTS)                 \
        if (any_holds(count, PASS_SLOT(radix)))

/* Whether some work-item's point in a slot lies past the bins. */
#define PASSES_BINS(radix) (first_run(PASS_SLOT(radix)) + ITEMS > BINS)

INLINE real sum_squares(const point *v, int item, real unit)
{
    real of_butterflies[POINTS] = {0}, sum = 0;
    EACH_AMONG(GIVEN, slot, RADIX_IN) {
        const real x = v[slot].x * unit, y = C2R ? v[slot].y * unit : 0;
        if (GIVEN == SIZE || item_holds(item, GIVEN, PASS_SLOT(RADIX_IN)))
            of_butterflies[slot / RADIX_IN] += C2R ? x * x + y * y : x * x;
    }
    EACH_AMONG(GIVEN, slot, RADIX_IN)
        if (slot % RADIX_IN == 0 && in_use_by(item, PASS_SLOT(RADIX_IN)))
            sum += of_butterflies[slot / RADIX_IN];
    return sum;
}

/* A work-item's share of half the root mean square, which cannot overflow. */
INLINE real own_norm(const point *v, int item)
{
    const real factor = 0.5f / sqrt((real)LENGTH), sum = sum_squares(v, item, 1);
    if (is_in_range(sum))
        return rough_sqrt(sum) * factor;
    return norm_from(sum_squares(v, item, unit_for(sum)), unit_for(sum), factor);
}

/* Scales the twins, and returns the factors that undo that. */
INLINE complex_t balance(local complex_t *line, int item, point (*twins)[POINTS + 1])
{
    enum { SHARES = LESSER(TWIN_NORMS, ITEMS / 2), SHARE = (ITEMS + SHARES - 1) / SHARES };
    local real *const of_items = (local real *)line;
    local real *const of_shares = (local real *)(line + PITCH - TWIN_NORMS);
    const complex_t own = (complex_t)(own_norm(twins[0], item), own_norm(twins[1], item));
    barrier(CLK_LOCAL_MEM_FENCE);
    line[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);

    real norms[GREATER(SHARE, SHARES)];
    if (item < 2 * SHARES) {
        EACH(k, SHARE) {
            const int place = item + 2 * SHARES * k;
            norms[k] = (k + 1) * SHARES <= ITEMS || place < 2 * ITEMS ? of_items[place] : 0;
        }
        of_shares[item] = joined_norm(norms, SHARE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    real totals[2], after[2];
    EACH(twin, 2) {
        EACH(k, SHARES)
            norms[k] = of_shares[2 * k + twin];
        totals[twin] = joined_norm(norms, SHARES);
        const complex_t scales = twin_scales(totals[twin], totals[0]);
        const bool is_finite = scales.y == scales.y;
        EACH_AMONG(GIVEN, slot, RADIX_IN) {
            const point p = twins[twin][slot];
            twins[twin][slot] =
                point_of(is_finite ? p.x * scales.x : 0, is_finite ? p.y * scales.x : 0);
        }
        after[twin] = scales.y;
    }
    return (complex_t)(after[0], after[1]);
}

#if TWIDDLES_IN || TWIDDLES_OUT
INLINE void twiddle_twins(const stage *s, row_context rows, thread_coord at, const int radix,
                          point (*twins)[POINTS + 1])
{
    EACH(twin, 2)
        twiddle(s, rows, at.line + twin * (ROWS / 2), at.item, radix, BINS, twins[twin]);
}
#endif

#if C2R

INLINE void STATEMENT(const stage *s, row_context at, const complex_t *input, real *output)
{
    const thread_coord mine = coord_of(STRIDED_OUT, ITEMS);
    local complex_t *const lines = (local complex_t *)at.scratch;
    local complex_t *const line = lines + mine.line * PITCH;
    point twins[2][POINTS + 1], v[POINTS + 1];
    EACH(twin, 2)
        EACH_AMONG(BINS, slot, RADIX_IN)
            twins[twin][slot] = splat(input[2 * slot + twin]);
#if TWIDDLES_IN
    twiddle_twins(s, at, mine, RADIX_IN, twins);
#endif
    EACH(twin, 2)
        twins[twin][0].y = mine.item == 0 ? 0 : twins[twin][0].y;
    const complex_t scales = balance(line, mine.item, twins);

    /* Bins a and b give the point a + ib, and their conjugates its mirror image. */
    EACH_AMONG(BINS, slot, RADIX_IN) {
        const point a = twins[0][slot], b = twins[1][slot];
        v[slot] = point_of(a.x - b.y, b.x + a.y);
        if (item_holds(mine.item, BINS, PASS_SLOT(RADIX_IN)))
            line[point_index(mine, RADIX_IN, slot)] = (complex_t)(a.x + b.y, b.x - a.y);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_AMONG(LENGTH, slot, RADIX_IN) {
        const int k = point_index(mine, RADIX_IN, slot);
        if (!any_holds(BINS, PASS_SLOT(RADIX_IN)) || (PASSES_BINS(RADIX_IN) && k >= BINS))
            v[slot] = splat(line[LENGTH - k]);
    }

    transform_points(s, v, lines, mine, mine, RADIX_IN);
    EACH_AMONG(LENGTH, slot, RADIX_OUT) {
        output[2 * slot] = v[slot].x * scales.x;
        output[2 * slot + 1] = v[slot].y * scales.y;
    }
}

#else

INLINE void STATEMENT(const stage *s, row_context at, const real *input, complex_t *output)
{
    const thread_coord mine = coord_of(STRIDED_OUT, ITEMS);
    local complex_t *const lines = (local complex_t *)at.scratch;
    local complex_t *const line = lines + mine.line * PITCH;
    point twins[2][POINTS + 1], v[POINTS + 1];
    EACH(twin, 2)
        EACH_AMONG(LENGTH, slot, RADIX_IN)
            twins[twin][slot] = point_of(input[2 * slot + twin], 0);
    const complex_t halves = balance(line, mine.item, twins) / 2;
    EACH_AMONG(LENGTH, slot, RADIX_IN)
        v[slot] = point_of(twins[0][slot].x, twins[1][slot].x);
    transform_points(s, v, lines, mine, mine, RADIX_IN);

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_AMONG(LENGTH, slot, RADIX_OUT) {
        const int k = point_index(mine, RADIX_OUT, slot);
        if (PASSES_BINS(RADIX_OUT) && holds_point(mine, RADIX_OUT, slot) && k >= BINS)
            line[LENGTH - k] = complex_of(v[slot]);
    }
    if (mine.item == 0)
        line[0] = complex_of(v[0]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    /* With m the conjugate of its mirror image, a point z gives (z + m) / 2 and (z - m) / 2i. */
    EACH_AMONG(BINS, slot, RADIX_OUT) {
        const point z = v[slot],
                    image = splat(line[run_in_slot(mine.item, BINS, PASS_SLOT(RADIX_OUT))]);
        twins[0][slot] = point_of((z.x + image.x) * halves.x, (z.y - image.y) * halves.x);
        twins[1][slot] = point_of((z.y + image.y) * halves.y, (image.x - z.x) * halves.y);
    }
    EACH(twin, 2)
        twins[twin][0].y = mine.item == 0 ? 0 : twins[twin][0].y;
#if TWIDDLES_OUT
    twiddle_twins(s, at, mine, RADIX_OUT, twins);
#endif
    EACH(twin, 2)
        EACH_AMONG(BINS, slot, RADIX_OUT)
            output[2 * slot + twin] = complex_of(twins[twin][slot]);
}

#endif
