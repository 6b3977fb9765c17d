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
 *   TABLE_STREAM, ..._AT  the table, and where its parts begin
 *   SHARES_PASSES         the kernel's transforms call one copy of the passes, and all their
 *                         work-items stand as SHARED_STRIDED says */

#define butterfly_of INSTANCE(butterfly_of, TRANSFORM)
#define holds_point INSTANCE(holds_point, TRANSFORM)
#define point_index INSTANCE(point_index, TRANSFORM)
#define butterflies INSTANCE(butterflies, TRANSFORM)
#define next_pass INSTANCE(next_pass, TRANSFORM)
#define fft_passes INSTANCE(fft_passes, TRANSFORM)
#define mirrored_passes INSTANCE(mirrored_passes, TRANSFORM)
#define call_fft INSTANCE(call_fft, TRANSFORM)
#define call_mirrored INSTANCE(call_mirrored, TRANSFORM)
#define reslot INSTANCE(reslot, TRANSFORM)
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

/* An idle slot shadows the last butterfly, which spares branches. */
INLINE uint butterfly_of(thread_coord at, const int radix, const int slot)
{
    const uint first = first_butterfly(PASS_SLOT(radix)), j = first + at.item;
    return first + ITEMS <= SIZE / radix ? j : min(j, (uint)(SIZE / radix - 1));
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

#define RUN_PASSES(first_twiddle, r0, r1, r2, r3, r4, r5) \
    const global complex_t *twiddles = first_twiddle;     \
    butterflies(v, r0);                                   \
    NEXT_PASS(from, 1, r0, r1)                            \
    NEXT_PASS(to, r0, r1, r2)                             \
    NEXT_PASS(to, r0 *r1, r2, r3)                         \
    NEXT_PASS(to, r0 *r1 *r2, r3, r4)                     \
    NEXT_PASS(to, r0 *r1 *r2 *r3, r4, r5)
#define NEXT_PASS(from, span, done, radix)                          \
    if (radix > 1) {                                                \
        next_pass(v, lines, twiddles, from, to, span, done, radix); \
        twiddles += twiddle_rows(radix) * (span * done);            \
    }

#define FFT_PASSES(table) RUN_PASSES(table, RADIX0, RADIX1, RADIX2, RADIX3, RADIX4, RADIX5)
#define MIRRORED_PASSES(table) \
    RUN_PASSES(table + MIRRORED_AT, MIRROR0, MIRROR1, MIRROR2, MIRROR3, MIRROR4, MIRROR5)
#define PASS_PARAMETERS \
    const stage *s, point *v, local complex_t *lines, thread_coord from, thread_coord to

#if SHARES_PASSES && !defined GA_MESA

#define DEFINE_CALL(name, PASSES)                                                             \
    CALLED packed_points name(real16 a, real16 b, real16 c, real16 d, local complex_t *lines, \
                              const global complex_t *table)                                  \
    {                                                                                         \
        const thread_coord from = coord_of(SHARED_STRIDED, ITEMS), to = from;                 \
        const packed_points given = {{a, b, c, d}};                                           \
        point v[POINTS];                                                                      \
        unpack_points(given, v, POINTS);                                                      \
        PASSES(table)                                                                         \
        return pack_points(v, POINTS);                                                        \
    }
#define CALL(name)                                  \
    const packed_points p = pack_points(v, POINTS); \
    unpack_points(name(p.part[0], p.part[1], p.part[2], p.part[3], lines, TABLE), v, POINTS)

DEFINE_CALL(call_fft, FFT_PASSES)
DEFINE_CALL(call_mirrored, MIRRORED_PASSES)

INLINE void fft_passes(PASS_PARAMETERS)
{
    CALL(call_fft);
}

/* If no slot is idle, a work-item holds the same points for the first radix as for the last. */
#if SIZE == ITEMS * POINTS && POINTS % RADIX0 == 0 && POINTS % MIRROR0 == 0
INLINE void reslot(point *v)
{
    point in_order[POINTS];
    EACH(slot, POINTS)
        in_order[slot / MIRROR0 + slot % MIRROR0 * (POINTS / MIRROR0)] = v[slot];
    EACH(slot, POINTS)
        v[slot] = in_order[slot / RADIX0 + slot % RADIX0 * (POINTS / RADIX0)];
}

INLINE void mirrored_passes(PASS_PARAMETERS)
{
    reslot(v);
    CALL(call_fft);
    reslot(v);
}
#else
INLINE void mirrored_passes(PASS_PARAMETERS)
{
    CALL(call_mirrored);
}
#endif

#else

INLINE void fft_passes(PASS_PARAMETERS)
{
    FFT_PASSES(TABLE);
}

INLINE void mirrored_passes(PASS_PARAMETERS)
{
    MIRRORED_PASSES(TABLE);
}

#endif

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. */
INLINE void chirp_transform(PASS_PARAMETERS)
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

/* Of points that lie as a pass of `first_radix` wants them. */
#define transform_points(s, v, lines, from, to, first_radix) \
    if (SIZE > LENGTH)                                       \
        chirp_transform(s, v, lines, from, to);              \
    else if (first_radix == RADIX0)                          \
        fft_passes(s, v, lines, from, to);                   \
    else                                                     \
        mirrored_passes(s, v, lines, from, to)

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
