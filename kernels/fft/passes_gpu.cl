/* Stockham's FFT in registers. ITEMS work-items share a row, and each holds up to POINTS points.
 * Around a pass of radix r, item t has the butterflies j = t + b * ITEMS, and slot b * r + m holds
 * point j + m * SIZE / r. Between passes the points cross local memory, where a row has PITCH
 * places.
 *
 * The last pass leaves the points as a first pass of its radix wants them, so a transform by the
 * mirrored radices follows with no crossing. */

enum { ROWS = GROUP / ITEMS, NYQUIST = POINTS, SLOTS = POINTS + 1 };

/* Any crossing may seat the work-items anew, so that both ends of a sweep are coalesced. */
typedef struct {
    int item, row;
} seat;

INLINE seat seat_of(const bool across)
{
    const uint id = ITEM_ID;
    const seat mine = {across ? id / ROWS : id % ITEMS, across ? id % ROWS : id / ITEMS};
    return mine;
}

INLINE int first_butterfly(const int radix, const int slot)
{
    return slot / radix * ITEMS;
}

/* Whether any work-item uses a slot, and whether this one does. */
INLINE bool in_use(const int radix, const int slot)
{
    return slot < POINTS && first_butterfly(radix, slot) < SIZE / radix;
}

INLINE bool in_use_by(seat at, const int radix, const int slot)
{
    const int left = SIZE / radix - first_butterfly(radix, slot);
    return left >= ITEMS || at.item < left;
}

/* An idle slot shadows butterfly 0, which spares branches. */
INLINE uint butterfly_of(seat at, const int radix, const int slot)
{
    return in_use_by(at, radix, slot) ? at.item + first_butterfly(radix, slot) : 0;
}

/* These three are about the LENGTH points of the signal, and Nyquist's if it is wanted. */
INLINE bool may_hold(const int radix, const int slot, const bool nyquist)
{
    if (slot == NYQUIST)
        return nyquist;
    return in_use(radix, slot) &&
           first_butterfly(radix, slot) + slot % radix * (SIZE / radix) < LENGTH;
}

INLINE bool holds(seat at, const int radix, const int slot)
{
    if (slot == NYQUIST)
        return at.item == 0;
    const int least = first_butterfly(radix, slot) + slot % radix * (SIZE / radix);
    return in_use_by(at, radix, slot) && (least + ITEMS <= LENGTH || least + at.item < LENGTH);
}

INLINE int point_index(seat at, const int radix, const int slot)
{
    const int least = first_butterfly(radix, slot) + slot % radix * (SIZE / radix);
    if (slot == NYQUIST)
        return LENGTH;
    return least + (holds(at, radix, slot) ? at.item : 0);
}

#define EACH_HELD(slot, radix, nyquist) \
    EACH(slot, SLOTS)                   \
        if (may_hold(radix, slot, nyquist))

INLINE complex_t joined(point p)
{
    return (complex_t)(p.x, p.y);
}

INLINE void butterflies(point *v, const int radix)
{
    butterflies_of(v, radix, (SIZE / radix + ITEMS - 1) / ITEMS);
}

/* Of a butterfly's twiddles w^m, only those for m = 1, 2, 3 and 4, 8, 12, ... are looked up. */
INLINE bool looked_up(const int m)
{
    return m < 4 || m % 4 == 0;
}

INLINE int twiddle_rows(const int radix)
{
    return radix <= 4 ? radix - 1 : 3 + (radix - 1) / 4;
}

INLINE point twiddle_of(const point *w, const int slot, const int m)
{
    return looked_up(m) ? w[slot] : times(w[slot - m + m % 4], w[slot - m % 4]);
}

/* Places to skip after each finished block of `span * radix`, against bank conflicts. The planner
 * allows for the same. */
INLINE int padding(const int span, const int radix)
{
    return radix % 2 == 0 && span < 16 && (span & (span - 1)) == 0 ? span : 0;
}

/* The pass of `radix` that follows one of `done`, which joined transforms of `span` points. */
INLINE void next_pass(point *v, local complex_t *rows, const global complex_t *twiddles, seat from,
                      seat to, const int span, const int done, const int radix)
{
    const int block = span * done, pad = padding(span, done);

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(slot, POINTS) {
        const uint j = butterfly_of(from, done, slot);
        local complex_t *first = rows + from.row * PITCH + j / span * (block + pad) + j % span;
        if (in_use(done, slot) && in_use_by(from, done, slot))
            first[slot % done * span] = joined(v[slot]);
    }

    /* Fetched now, while the points take no registers, and hidden behind the barrier. */
    point w[POINTS];
    EACH(slot, POINTS) {
        const int m = slot % radix;
        const global complex_t *column = twiddles + butterfly_of(to, radix, slot) % block;
        if (in_use(radix, slot) && m > 0 && looked_up(m))
            w[slot] = spread(column[twiddle_rows(m) * block]);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    EACH(slot, POINTS) {
        const int m = slot % radix, step = SIZE / radix / block * (block + pad);
        const uint j = butterfly_of(to, radix, slot);
        const local complex_t *first = rows + to.row * PITCH + j + j / block * pad;
        if (in_use(radix, slot)) {
            const point p = spread(first[m * step]);
            v[slot] = m ? times(p, twiddle_of(w, slot, m)) : p;
        }
    }
    butterflies(v, radix);
}

#define DEFINE_FFT(name, table_at, r0, r1, r2, r3, r4, r5)                                \
    INLINE void name(const stage *s, point *v, local complex_t *rows, seat from, seat to) \
    {                                                                                     \
        const global complex_t *twiddles = TABLE + table_at;                              \
        butterflies(v, r0);                                                               \
        NEXT_PASS(from, 1, r0, r1)                                                        \
        NEXT_PASS(to, r0, r1, r2)                                                         \
        NEXT_PASS(to, r0 *r1, r2, r3)                                                     \
        NEXT_PASS(to, r0 *r1 *r2, r3, r4)                                                 \
        NEXT_PASS(to, r0 *r1 *r2 *r3, r4, r5)                                             \
    }
#define NEXT_PASS(from, span, done, radix)                         \
    if (radix > 1) {                                               \
        next_pass(v, rows, twiddles, from, to, span, done, radix); \
        twiddles += twiddle_rows(radix) * (span * done);           \
    }

DEFINE_FFT(fft_passes, 0, RADIX0, RADIX1, RADIX2, RADIX3, RADIX4, RADIX5)
DEFINE_FFT(mirrored_passes, MIRRORED_AT, MIRROR0, MIRROR1, MIRROR2, MIRROR3, MIRROR4, MIRROR5)

/* Bluestein: a DFT is a convolution with a chirp, between two more chirps. */
INLINE void chirp_transform(const stage *s, point *v, local complex_t *rows, seat from, seat to)
{
    EACH(slot, POINTS) {
        if (may_hold(RADIX0, slot, false)) {
            const point p =
                times(v[slot], spread(TABLE[CHIRP_AT + point_index(from, RADIX0, slot)]));
            const bool held = holds(from, RADIX0, slot);
            v[slot] = point_of(held ? p.x : 0, held ? p.y : 0);
        } else {
            v[slot] = point_of(-0.0f, -0.0f); /* adding this zero folds away */
        }
    }
    fft_passes(s, v, rows, from, to);
    EACH(slot, POINTS) {
        const int k = butterfly_of(to, MIRROR0, slot) + slot % MIRROR0 * (SIZE / MIRROR0);
        if (in_use(MIRROR0, slot))
            v[slot] = conjugate(times(v[slot], spread(TABLE[FILTER_AT + k])));
    }
    mirrored_passes(s, v, rows, to, to);
    EACH_HELD(slot, RADIX0, false)
        v[slot] = dechirped(v[slot], spread(TABLE[CHIRP_AT + point_index(to, RADIX0, slot)]));
}

INLINE void make_ends_real(point *v, seat at)
{
    v[0].y = at.item == 0 ? 0 : v[0].y;
    v[NYQUIST].y = 0;
}

/* Each point meets its mirror image through local memory. Point LENGTH of the pairs' transform is
 * point 0 again; that of a real signal's spectrum is Nyquist's, and like point 0 it is real. */
INLINE void untangle(const stage *s, point *v, local complex_t *rows, seat at, const int radix,
                     const bool from_spectrum)
{
    local complex_t *row = rows + at.row * PITCH;
    if (from_spectrum)
        make_ends_real(v, at);
    else
        v[NYQUIST] = v[0];

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_HELD(slot, radix, true)
        if (holds(at, radix, slot))
            row[point_index(at, radix, slot)] = joined(v[slot]);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    EACH_HELD(slot, radix, !from_spectrum) {
        const int k = point_index(at, radix, slot);
#ifdef cl_intel_subgroups
        /* Intel's CPU runtime loses the value that was held across the barrier. */
        v[slot] = spread(row[k]);
#endif
        v[slot] = untangled(v[slot], spread(row[LENGTH - k]), TABLE[UNTANGLE_AT + k]);
    }
    if (!from_spectrum)
        make_ends_real(v, at);
}
