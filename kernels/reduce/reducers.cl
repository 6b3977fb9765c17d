/* The reducers. Each is a state with four functions: the state of no values, absorbing a value at
 * its position, merging two states, and the result.
 *
 *   REDUCER        one of the names below
 *   FLOATING       the values are real or complex floats
 *   COMPLEX        they are complex
 *   IDENTITY_WORD  where the result of no values is among the numbers */

#define SUM 0
#define PRODUCT 1
#define LEAST 2
#define GREATEST 3
#define WHERE_LEAST 4
#define WHERE_GREATEST 5
#define SPREAD 6 /* the sum of squared distances from the mean */

#define NUMBER_OF(word, X) NUMBER(word, X)
#define IDENTITY NUMBER_OF(IDENTITY_WORD, LOAD_DTYPE)

#if REDUCER == SUM
#define combine LOAD_OP(add)
#elif REDUCER == PRODUCT
#define combine LOAD_OP(multiply)
#elif REDUCER == LEAST
#define combine LOAD_OP(minimum)
#elif REDUCER == GREATEST
#define combine LOAD_OP(maximum)
#endif

#if FLOATING
/* A sum that carries its rounding error along (Kahan), so that the error does not grow with the
 * number of terms. Complex parts are summed apart. */
typedef struct {
    load_t sum, error;
} compensated;

/* Once a sum is infinite or NaN its error means nothing, and must not spoil it. */
INLINE compensated compensate(load_t sum, load_t error)
{
    const load_t zero = 0, infinity = INFINITY;
    const compensated total = {sum, fabs(error) < infinity ? error : zero};
    return total;
}

INLINE compensated add_term(compensated total, load_t term)
{
    term += total.error;
    const load_t sum = total.sum + term;
    return compensate(sum, term - (sum - total.sum));
}

/* Knuth's two-sum, which is exact whichever is the larger. */
INLINE compensated add_sums(compensated a, compensated b)
{
    const load_t sum = a.sum + b.sum, of_b = sum - a.sum;
    return compensate(sum, (a.sum - (sum - of_b)) + (b.sum - of_b) + (a.error + b.error));
}

INLINE load_t rounded(compensated total)
{
    return total.sum + total.error;
}
#endif

#if REDUCER == SUM && FLOATING

typedef compensated state;

INLINE state empty(const stage *s)
{
    return compensate(0, 0);
}

#define absorb(total, value, position) add_term(total, value)
#define merge add_sums
#define result_of rounded

#elif REDUCER == SPREAD

/* Welford's updates, and Chan's merge. */
typedef struct {
    compensated mean, squares;
    long count;
} state;

#if COMPLEX
#define PART(x) (x).s0
#else
#define PART(x) (x)
#endif

INLINE state empty(const stage *s)
{
    const state none = {compensate(0, 0), compensate(0, 0), 0};
    return none;
}

/* One work-item absorbs far fewer than 2^31 values. */
INLINE state absorb(state seen, load_t value, index_t position)
{
    const int count = (int)seen.count + 1;
    const load_t distance = value - seen.mean.sum - seen.mean.error;
    const load_t step = distance * (1 / PART((load_t)count));
    const state more = {
        add_term(seen.mean, step),
        add_term(seen.squares, distance * (distance - step)),
        count,
    };
    return more;
}

INLINE state merge(state a, state b)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    const load_t distance = (b.mean.sum - a.mean.sum) + (b.mean.error - a.mean.error);
    const load_t step = distance * (PART((load_t)b.count) / PART((load_t)(a.count + b.count)));
    const state both = {
        add_term(a.mean, step),
        add_term(add_sums(a.squares, b.squares), distance * step * (load_t)a.count),
        a.count + b.count,
    };
    return both;
}

INLINE result_t result_of(state seen)
{
    const load_t squares = rounded(seen.squares);
#if COMPLEX
    return squares.x + squares.y;
#else
    return squares;
#endif
}

#elif REDUCER == WHERE_LEAST || REDUCER == WHERE_GREATEST

/* A NaN beats any number, and of equals the first wins. */
typedef struct {
    load_t value;
    index_t position;
} state;

INLINE state empty(const stage *s)
{
    const state none = {IDENTITY, WIDE ? LONG_MAX : INT_MAX};
    return none;
}

INLINE bool beats(load_t a, load_t b)
{
    const bool beyond = REDUCER == WHERE_LEAST ? LOAD_OP(less)(a, b) : LOAD_OP(greater)(a, b);
    return (beyond | LOAD_OP(isnan)(a)) & !LOAD_OP(isnan)(b);
}

INLINE state merge(state a, state b)
{
    const bool second = beats(b.value, a.value) | (!beats(a.value, b.value) & b.position < a.position);
    const state winner = {second ? b.value : a.value, second ? b.position : a.position};
    return winner;
}

INLINE state absorb(state best, load_t value, index_t position)
{
    const state next = {value, position};
    return merge(best, next);
}

#define result_of(best) (best).position

#else

typedef load_t state;
#define empty(s) IDENTITY
#define absorb(total, value, position) combine(total, value)
#define merge combine
#define result_of(total) (total)

#endif
