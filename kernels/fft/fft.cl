/* One sweep of an FFT: load, transform, [middle, transform,] store. Transforms are always forward;
 * the expressions conjugate and scale around an inverse.
 *
 * The last three axes are FOLD_AXIS, POINT_AXIS, and ELEMENT_AXIS, which steps by one element of
 * the user's axis; the others count as one flat axis of rows.
 *
 *   LENGTH                      complex points in a transform
 *   SIZE                        if greater, the size of Bluestein's convolution
 *   RADIX0 ... RADIX5           the factors of SIZE, one a pass, and then 1s
 *   MIRROR0 ... MIRROR5         the same factors from last to first
 *   TWICE                       there is a second transform
 *   LOAD_PAIRS, STORE_PAIRS     a point is two consecutive real elements
 *   UNTANGLE                    turn the first transform of pairs into a real signal's spectrum,
 *                               which has a point more: Nyquist's
 *   TANGLE                      do the reverse before the last transform
 *   LOAD_ACROSS, STORE_ACROSS   memory is fast from row to row, not from point to point
 *   LOAD_MASK, MIDDLE_MASK,     a stream that counts elements, or 0. Those outside 0 to the limit
 *     STORE_MASK                are zeros, or are not stored
 *   FOLDS                       add up the stored values along FOLD_AXIS, while FOLD_MASK is
 *                               within its limit
 *   TWIST_LOAD, TWIST_STORE     the sweep is part of a transform of WHOLE_LENGTH: point k is
 *                               multiplied by its root to the power k * (COLUMN_STREAM's count)
 *   TABLE_STREAM, ..._AT        the table, and where its parts begin */

enum {
    FOLD_AXIS = RANK - 3,
    POINT_AXIS,
    ELEMENT_AXIS,
    ROW_COUNT,
    ROW_BLOCKS,
    LOAD_LIMIT,
    MIDDLE_LIMIT,
    STORE_LIMIT,
    FOLD_LIMIT,

    BLUESTEIN = SIZE > LENGTH,
    LOADS_NYQUIST = TANGLE && !TWICE,
    STORES_NYQUIST = UNTANGLE && !TWICE,
};

#define TABLE (MEMORY(TABLE_STREAM, const complex_t))

/* A result of Bluestein's convolution, which was done between conjugates with half the filter. */
INLINE point dechirped(point halved, point chirp)
{
    return times(conjugate(halved), plus(chirp, chirp));
}

/* Point k of a real signal's spectrum, from points k and LENGTH - k of its pairs' transform. It is
 * their weighted mean, which unlike their sum and difference cannot overflow before the result
 * does. Between conjugates, the same mean leads back. */
INLINE point untangled(point z, point mirror, complex_t weight)
{
    const real re = weight.x, im = weight.y, rest = 1 - re;
    mirror = conjugate(mirror);
    return point_of(re * z.x - im * z.y + im * mirror.y + rest * mirror.x,
                    re * z.y + im * z.x - im * mirror.x + rest * mirror.y);
}
