/* The reducers. Each is a state with four functions: clear it, absorb a value at its position,
 * merge another state into it, and give its result. States go by pointer: x86 would pass a small
 * struct as a vector, and no loop over those is vectorised.
 *
 *   REDUCER         one of the names below
 *   FLOATING        the values are real or complex floats
 *   COMPLEX         they are complex
 *   LONG_POSITIONS  positions need 64 bits. Unlike WIDE, it is the same in both launches
 *   COMPENSATES     a float sum carries its rounding error
 *   IDENTITY        the result of no values */

#define SUM 0
#define PRODUCT 1
#define MIN 2
#define MAX 3
#define ARGMIN 4
#define ARGMAX 5
#define WELFORD 6 /* the sum of squared distances from the mean */

#define SCALES (REDUCER == PRODUCT && FLOATING)

#undef combine
#if REDUCER == SUM
#define combine VALUE_OP(add)
#elif REDUCER == PRODUCT
#define combine VALUE_OP(multiply)
#elif REDUCER == MIN
#define combine VALUE_OP(minimum)
#elif REDUCER == MAX
#define combine VALUE_OP(maximum)
#endif

#if FLOATING && (REDUCER == SUM || REDUCER == WELFORD)
/* A sum that carries its rounding error along (Kahan), so that the error does not grow with the
 * number of terms. Complex parts are summed apart. */
typedef struct {
    value_t sum, error;
} compensated;

/* Once a sum is infinite or NaN its error means nothing, and must not spoil it. */
INLINE void set_sum(compensated *total, value_t sum, value_t error)
{
    const value_t zero = 0;
    total->sum = sum;
    total->error = error - error == zero ? error : zero;
}

INLINE void add_term(compensated *total, value_t term)
{
    term += total->error;
    const value_t sum = total->sum + term;
    set_sum(total, sum, term - (sum - total->sum));
}

/* Knuth's two-sum, which is exact whichever is the larger. `error` is added to its own. */
INLINE void set_two_sum(compensated *total, value_t a, value_t b, value_t error)
{
    const value_t sum = a + b, of_b = sum - a;
    set_sum(total, sum, (a - (sum - of_b)) + (b - of_b) + error);
}

INLINE void add_sum(compensated *a, const compensated *b)
{
    set_two_sum(a, a->sum, b->sum, a->error + b->error);
}

INLINE value_t rounded(const compensated *total)
{
    return total->sum + total->error;
}
#endif

#if COMPENSATES

typedef compensated state;

INLINE void clear(state *total)
{
    set_sum(total, 0, 0);
}

INLINE void absorb(state *total, value_t value, index_t position)
{
    add_term(total, value);
}

INLINE void merge(state *a, const state *b)
{
    add_sum(a, b);
}

INLINE result_t result_of(const state *total)
{
    return rounded(total);
}

#elif SCALES

/* The product is significand x 2^exponent. Each operation leaves the significand normalised. */
typedef struct {
    value_t significand;
    exponent_t exponent;
} state;

INLINE void clear(state *product)
{
    product->significand = IDENTITY;
    product->exponent = 0;
}

INLINE void multiply_by(state *product, value_t significand, int exponent)
{
    significand = combine(product->significand, significand);
    product->exponent += exponent + normalise(&significand);
    product->significand = significand;
}

INLINE void absorb(state *product, value_t value, index_t position)
{
    const int exponent = normalise(&value);
    multiply_by(product, value, exponent);
}

INLINE void merge(state *a, const state *b)
{
    multiply_by(a, b->significand, 0);
    a->exponent += b->exponent;
}

INLINE result_t result_of(const state *product)
{
    return unscaled(product->significand, product->exponent);
}

#elif REDUCER == WELFORD

/* Welford's updates, and Chan's merge. */
typedef struct {
    compensated mean, squares;
    long count;
} state;

#undef AS_REAL
#if COMPLEX
#define AS_REAL(count) ((value_t)(count)).x
#else
#define AS_REAL(count) ((value_t)(count))
#endif

INLINE void clear(state *seen)
{
    set_sum(&seen->mean, 0, 0);
    set_sum(&seen->squares, 0, 0);
    seen->count = 0;
}

/* One work-item absorbs far fewer than 2^31 values. */
INLINE void absorb(state *seen, value_t value, index_t position)
{
    const int count = (int)seen->count + 1;
    const value_t distance = value - seen->mean.sum - seen->mean.error;
    const value_t step = distance * (1 / AS_REAL(count));
    add_term(&seen->mean, step);
    add_term(&seen->squares, distance * (distance - step));
    seen->count = count;
}

INLINE void merge(state *a, const state *b)
{
    if (a->count == 0) {
        *a = *b;
    } else if (b->count > 0) {
        const value_t distance = (b->mean.sum - a->mean.sum) + (b->mean.error - a->mean.error);
        const value_t step = distance * (AS_REAL(b->count) / AS_REAL(a->count + b->count));
        add_term(&a->mean, step);
        add_sum(&a->squares, &b->squares);
        add_term(&a->squares, distance * step * AS_REAL(a->count));
        a->count += b->count;
    }
}

/* Takes in `count` values whose mean is pivot + shift, with these squared distances from it. */
INLINE void absorb_moments(state *seen, value_t pivot, value_t shift, value_t squares, int count)
{
    state batch;
    set_two_sum(&batch.mean, pivot, shift, 0);
    set_sum(&batch.squares, squares, 0);
    batch.count = count;
    merge(seen, &batch);
}

/* Two passes over values that are at hand cost a quarter of Welford's updates. Distances from one
 * of the values keep the mean exact to more than its own precision. Only those that are `present`
 * count.
 */
INLINE void absorb_batch(state *seen, const value_t *values, const bool *present, const int size)
{
    value_t pivot = 0, shift = 0, squares = 0;
    int count = 0;
    EACH(k, size) {
        pivot = present[size - 1 - k] ? values[size - 1 - k] : pivot;
        count += present[k];
    }
    EACH(k, size)
        if (present[k])
            shift += values[k] - pivot;
    shift *= 1 / AS_REAL(GREATER(count, 1));
    EACH(k, size) {
        const value_t distance = values[k] - pivot - shift;
        if (present[k])
            squares += distance * distance;
    }
    absorb_moments(seen, pivot, shift, squares, count);
}

INLINE result_t result_of(const state *seen)
{
    const value_t squares = rounded(&seen->squares);
#if COMPLEX
    return squares.x + squares.y;
#else
    return squares;
#endif
}

#elif REDUCER == ARGMIN || REDUCER == ARGMAX

#if LONG_POSITIONS
typedef long position_t;
#else
typedef int position_t;
#endif

/* A NaN beats any number, and of equals the first wins. */
typedef struct {
    value_t value;
    position_t position;
} state;

INLINE void clear(state *best)
{
    best->value = IDENTITY;
    best->position = LONG_POSITIONS ? LONG_MAX : INT_MAX;
}

INLINE bool beats(value_t a, value_t b)
{
    const bool beyond = REDUCER == ARGMIN ? VALUE_OP(less)(a, b) : VALUE_OP(greater)(a, b);
    return (beyond | VALUE_OP(isnan)(a)) & !VALUE_OP(isnan)(b);
}

INLINE void absorb(state *best, value_t value, position_t position)
{
    if (beats(value, best->value) | (!beats(best->value, value) & (position < best->position))) {
        best->value = value;
        best->position = position;
    }
}

INLINE void merge(state *best, const state *other)
{
    absorb(best, other->value, other->position);
}

INLINE result_t result_of(const state *best)
{
    return best->position;
}

#else

typedef value_t state;

INLINE void clear(state *total)
{
    *total = IDENTITY;
}

INLINE void absorb(state *total, value_t value, index_t position)
{
    *total = combine(*total, value);
}

INLINE void merge(state *a, const state *b)
{
    *a = combine(*a, *b);
}

INLINE result_t result_of(const state *total)
{
    return *total;
}

#endif
