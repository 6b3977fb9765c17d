/* A template: Stockham's FFT in registers. ITEMS work-items share a line, and each holds up to
 * POINTS points, in the slots that row/row_gpu.cl describes. Between passes the points are
 * exchanged through local memory, where a line has PITCH places. The work-items may stand anew
 * after the first exchange, so that both a load and a store are coalesced.
 *
 * The last pass leaves the points as a first pass of its radix wants them, so a transform by the
 * mirrored radices follows with no exchange.
 *
 *   TRANSFORM             the number of this instance
 *   LENGTH                complex points in a transform
 *   SIZE                  if greater, the size of Bluestein's convolution
 *   RADIX0 ... RADIX5     the factors of SIZE, one a pass, and then 1s
 *   MIRROR0 ... MIRROR5   the same factors from last to first
 *   TABLE_STREAM, ..._AT  the table, and where its parts begin */

#define butterfly_of INSTANCE(butterfly_of, TRANSFORM)
#define holds_point INSTANCE(holds_point, TRANSFORM)
#define point_index INSTANCE(point_index, TRANSFORM)
#define butterflies INSTANCE(butterflies, TRANSFORM)
#define next_pass INSTANCE(next_pass, TRANSFORM)
#define fft_passes INSTANCE(fft_passes, TRANSFORM)
#define mirrored_passes INSTANCE(mirrored_passes, TRANSFORM)
#define chirp_transform INSTANCE(chirp_transform, TRANSFORM)
#define make_ends_real INSTANCE(make_ends_real, TRANSFORM)
#define meet_mirrors INSTANCE(meet_mirrors, TRANSFORM)
#define r2c_post INSTANCE(r2c_post, TRANSFORM)
#define c2r_pre INSTANCE(c2r_pre, TRANSFORM)

#define NYQUIST POINTS /* its slot */
#define PASS_SLOT(radix) ITEMS, SIZE, radix, slot

/* The slots that hold the LENGTH points of the signal, and Nyquist's if it is wanted. */
#define EACH_HELD(slot, radix, nyquist) \
    EACH(slot, POINTS + 1)              \
        if (slot == NYQUIST ? nyquist : any_holds(LENGTH, PASS_SLOT(radix)))

INLINE bool holds_point(thread_coord at, const int radix, const int slot)
{
    return slot == NYQUIST ? at.item == 0 : item_holds(at.item, LENGTH, PASS_SLOT(radix));
}

INLINE int point_index(thread_coord at, const int radix, const int slot)
{
    return slot == NYQUIST ? LENGTH : run_in_slot(at.item, LENGTH, PASS_SLOT(radix));
}

/* An idle slot shadows butterfly 0, which spares branches. */
INLINE uint butterfly_of(thread_coord at, const int radix, const int slot)
{
    return in_use_by(at.item, PASS_SLOT(radix)) ? at.item + first_butterfly(PASS_SLOT(radix)) : 0;
}

INLINE void butterflies(point *v, const int radix)
{
    butterflies_of(v, radix, (SIZE / radix + ITEMS - 1) / ITEMS);
}

/* The pass of `radix` that follows one of `done`, which joined transforms of `span` points. */
INLINE void next_pass(point *v, local complex_t *lines, const global complex_t *twiddles,
                      thread_coord from, thread_coord to, const int span, const int done,
                      const int radix)
{
    const int block = span * done, pad = padding(span, done);

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(slot, POINTS) {
        const uint j = butterfly_of(from, done, slot);
        local complex_t *first = lines + from.line * PITCH + j / span * (block + pad) + j % span;
        if (in_use(PASS_SLOT(done)) && in_use_by(from.item, PASS_SLOT(done)))
            first[slot % done * span] = complex_of(v[slot]);
    }

    /* Fetched now, while the points take no registers, and hidden behind the barrier. */
    point w[POINTS];
    EACH(slot, POINTS) {
        const int m = slot % radix;
        const global complex_t *column = twiddles + butterfly_of(to, radix, slot) % block;
        if (in_use(PASS_SLOT(radix)) && m > 0 && looked_up(m))
            w[slot] = splat(column[twiddle_rows(m) * block]);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    EACH(slot, POINTS) {
        const int m = slot % radix, step = SIZE / radix / block * (block + pad);
        const uint j = butterfly_of(to, radix, slot);
        const local complex_t *first = lines + to.line * PITCH + j + j / block * pad;
        if (in_use(PASS_SLOT(radix))) {
            const point p = splat(first[m * step]);
            v[slot] = m ? times(p, twiddle_of(w, slot, m)) : p;
        }
    }
    butterflies(v, radix);
}

#define DEFINE_FFT(name, table_at, r0, r1, r2, r3, r4, r5)                                \
    INLINE void name(const stage *s, point *v, local complex_t *lines, thread_coord from, \
                     thread_coord to)                                                     \
    {                                                                                     \
        const global complex_t *twiddles = TABLE + table_at;                              \
        butterflies(v, r0);                                                               \
        NEXT_PASS(from, 1, r0, r1)                                                        \
        NEXT_PASS(to, r0, r1, r2)                                                         \
        NEXT_PASS(to, r0 *r1, r2, r3)                                                     \
        NEXT_PASS(to, r0 *r1 *r2, r3, r4)                                                 \
        NEXT_PASS(to, r0 *r1 *r2 *r3, r4, r5)                                             \
    }
#define NEXT_PASS(from, span, done, radix)                          \
    if (radix > 1) {                                                \
        next_pass(v, lines, twiddles, from, to, span, done, radix); \
        twiddles += twiddle_rows(radix) * (span * done);            \
    }

DEFINE_FFT(fft_passes, 0, RADIX0, RADIX1, RADIX2, RADIX3, RADIX4, RADIX5)
DEFINE_FFT(mirrored_passes, MIRRORED_AT, MIRROR0, MIRROR1, MIRROR2, MIRROR3, MIRROR4, MIRROR5)

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. */
INLINE void chirp_transform(const stage *s, point *v, local complex_t *lines, thread_coord from,
                            thread_coord to)
{
    EACH(slot, POINTS) {
        if (any_holds(LENGTH, PASS_SLOT(RADIX0))) {
            const point p =
                times(v[slot], splat(TABLE[CHIRP_AT + point_index(from, RADIX0, slot)]));
            const bool held = holds_point(from, RADIX0, slot);
            v[slot] = point_of(held ? p.x : 0, held ? p.y : 0);
        } else {
            v[slot] = point_of(-0.0f, -0.0f); /* adding this zero folds away */
        }
    }
    fft_passes(s, v, lines, from, to);
    EACH(slot, POINTS) {
        const int k = butterfly_of(to, MIRROR0, slot) + slot % MIRROR0 * (SIZE / MIRROR0);
        if (in_use(PASS_SLOT(MIRROR0)))
            v[slot] = conjugate(times(v[slot], splat(TABLE[FILTER_AT + k])));
    }
    mirrored_passes(s, v, lines, to, to);
    EACH_HELD(slot, RADIX0, false)
        v[slot] = dechirped(v[slot], splat(TABLE[CHIRP_AT + point_index(to, RADIX0, slot)]));
}

INLINE void make_ends_real(point *v, thread_coord at)
{
    v[0].y = at.item == 0 ? 0 : v[0].y;
    v[NYQUIST].y = 0;
}

/* Each point meets its mirror image through local memory. */
INLINE void meet_mirrors(const stage *s, point *v, local complex_t *lines, thread_coord at,
                         const int radix, const bool keeps_nyquist)
{
    local complex_t *line = lines + at.line * PITCH;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_HELD(slot, radix, true)
        if (holds_point(at, radix, slot))
            line[point_index(at, radix, slot)] = complex_of(v[slot]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_HELD(slot, radix, keeps_nyquist) {
        const int k = point_index(at, radix, slot);
#ifdef cl_intel_subgroups
        /* Intel's CPU runtime can lose the value that was held across the barrier. */
        v[slot] = splat(line[k]);
#endif
        v[slot] = mirror_mean(v[slot], splat(line[LENGTH - k]), TABLE[REAL_WEIGHTS_AT + k]);
    }
}

/* Point LENGTH of the pairs' transform is point 0 again. That of a real signal's spectrum is
 * Nyquist's, and like point 0 it is real. */
INLINE void r2c_post(const stage *s, point *v, local complex_t *lines, thread_coord at,
                     const int radix)
{
    v[NYQUIST] = v[0];
    meet_mirrors(s, v, lines, at, radix, true);
    make_ends_real(v, at);
}

INLINE void c2r_pre(const stage *s, point *v, local complex_t *lines, thread_coord at,
                    const int radix)
{
    make_ends_real(v, at);
    meet_mirrors(s, v, lines, at, radix, false);
}
