/* What all the sorts share. The first KEPT axes choose a line, and those up to LINE_END run along
 * it in its own order. The results lie along the last axis, from the rank FIRST_RANK on.
 *
 *   VALUE_DTYPE  of the elements. Their keys come from its `sort_key`
 *   FLOATING     they are floats
 *   LONG_KEYS    their keys have 64 bits, not 32
 *   DESCENDING   the keys fall as the elements rise
 *   INDICES      the results are the elements' indices
 *   SPREADS_NAN  a line with a NaN gives only NaN */

enum { RESULT_AXIS = RANK - 1 };

typedef VALUE_DTYPE value_t;

#if LONG_KEYS
typedef ulong sort_key_t;
#else
typedef uint sort_key_t;
#endif

#if INDICES
typedef long result_t;
#else
typedef value_t result_t;
#endif

INLINE sort_key_t key_of(value_t x)
{
    return OP_JOIN(sort_key_, VALUE_DTYPE)(x, DESCENDING);
}

INLINE cursor locate_element(const stage *s, cursor line, index_t index)
{
    return locate(s, line, index, KEPT, LINE_END);
}

#ifdef STORE_RUN
/* Stores result `place` of the lines in a run. */
INLINE void store_results(const stage *s, cursor lines, index_t place, const result_t *results)
{
    const cursor c = advance(s, lines, RESULT_AXIS, place);
    const bool whole = STORE_RUN == 1;
    STORE_AND_WRITE(results)
}
#endif
