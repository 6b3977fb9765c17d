/* The reducers. Each is a state with four functions: clear it, absorb a value at its position,
 * merge another state into it, and give its result. States go by pointer: x86 would pass a small
 * struct as a vector, and no loop over those is vectorised.
 *
 *   REDUCER         one of the names below
 *   FLOATING        the values are real or complex floats
 *   COMPLEX         they are complex
 *   LONG_POSITIONS  positions need 64 bits. Unlike WIDE, it is the same in both launches
 *   IDENTITY_WORD   where the result of no values is among the numbers */

#define SUM 0
#define PRODUCT 1
#define LEAST 2
#define GREATEST 3
#define WHERE_LEAST 4
#define WHERE_GREATEST 5
#define SPREAD 6 /* the sum of squared distances from the mean */

#define SCALES (REDUCER == PRODUCT && FLOATING)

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
INLINE void set_sum(compensated *total, load_t sum, load_t error)
{
    const load_t zero = 0;
    total->sum = sum;
    total->error = error - error == zero ? error : zero;
}

INLINE void add_term(compensated *total, load_t term)
{
    term += total->error;
    const load_t sum = total->sum + term;
    set_sum(total, sum, term - (sum - total->sum));
}

/* Knuth's two-sum, which is exact whichever is the larger. `error` is added to its own. */
INLINE void set_two_sum(compensated *total, load_t a, load_t b, load_t error)
{
    const load_t sum = a + b, of_b = sum - a;
    set_sum(total, sum, (a - (sum - of_b)) + (b - of_b) + error);
}

INLINE void add_sum(compensated *a, const compensated *b)
{
    set_two_sum(a, a->sum, b->sum, a->error + b->error);
}

INLINE load_t rounded(const compensated *total)
{
    return total->sum + total->error;
}
#endif

#if REDUCER == SUM && FLOATING

typedef compensated state;
#define clear(s, total) set_sum(total, 0, 0)
#define absorb(total, value, position) add_term(total, value)
#define merge add_sum
#define result_of rounded

#elif SCALES

/* The product is significand x 2^exponent. Each operation leaves the significand normalised. */
typedef struct {
    load_t significand;
    exponent_t exponent;
} state;

INLINE void clear(const stage *s, state *product)
{
    product->significand = IDENTITY;
    product->exponent = 0;
}

INLINE void multiply_by(state *product, load_t significand, int exponent)
{
    significand = combine(product->significand, significand);
    product->exponent += exponent + normalise(&significand);
    product->significand = significand;
}

INLINE void absorb(state *product, load_t value, index_t position)
{
    const int exponent = normalise(&value);
    multiply_by(product, value, exponent);
}

INLINE void merge(state *a, const state *b)
{
    multiply_by(a, b->significand, 0);
    a->exponent += b->exponent;
}

#define result_of(product) unscaled((product)->significand, (product)->exponent)

#elif REDUCER == SPREAD

/* Welford's updates, and Chan's merge. */
typedef struct {
    compensated mean, squares;
    long count;
} state;

#if COMPLEX
#define AS_REAL(count) ((load_t)(count)).x
#else
#define AS_REAL(count) ((load_t)(count))
#endif

INLINE void clear(const stage *s, state *seen)
{
    set_sum(&seen->mean, 0, 0);
    set_sum(&seen->squares, 0, 0);
    seen->count = 0;
}

/* One work-item absorbs far fewer than 2^31 values. */
INLINE void absorb(state *seen, load_t value, index_t position)
{
    const int count = (int)seen->count + 1;
    const load_t distance = value - seen->mean.sum - seen->mean.error;
    const load_t step = distance * (1 / AS_REAL(count));
    add_term(&seen->mean, step);
    add_term(&seen->squares, distance * (distance - step));
    seen->count = count;
}

INLINE void merge(state *a, const state *b)
{
    if (a->count == 0) {
        *a = *b;
    } else if (b->count > 0) {
        const load_t distance = (b->mean.sum - a->mean.sum) + (b->mean.error - a->mean.error);
        const load_t step = distance * (AS_REAL(b->count) / AS_REAL(a->count + b->count));
        add_term(&a->mean, step);
        add_sum(&a->squares, &b->squares);
        add_term(&a->squares, distance * step * AS_REAL(a->count));
        a->count += b->count;
    }
}

INLINE result_t result_of(const state *seen)
{
    const load_t squares = rounded(&seen->squares);
#if COMPLEX
    return squares.x + squares.y;
#else
    return squares;
#endif
}

#elif REDUCER == WHERE_LEAST || REDUCER == WHERE_GREATEST

#if LONG_POSITIONS
typedef long position_t;
#else
typedef int position_t;
#endif

/* A NaN beats any number, and of equals the first wins. */
typedef struct {
    load_t value;
    position_t position;
} state;

INLINE void clear(const stage *s, state *best)
{
    best->value = IDENTITY;
    best->position = LONG_POSITIONS ? LONG_MAX : INT_MAX;
}

INLINE bool beats(load_t a, load_t b)
{
    const bool beyond = REDUCER == WHERE_LEAST ? LOAD_OP(less)(a, b) : LOAD_OP(greater)(a, b);
    return (beyond | LOAD_OP(isnan)(a)) & !LOAD_OP(isnan)(b);
}

INLINE void absorb(state *best, load_t value, position_t position)
{
    if (beats(value, best->value) | (!beats(best->value, value) & (position < best->position))) {
        best->value = value;
        best->position = position;
    }
}

#define merge(best, other) absorb(best, (other)->value, (other)->position)
#define result_of(best) (best)->position

#else

typedef load_t state;
#define clear(s, total) (*(total) = IDENTITY)
#define absorb(total, value, position) (*(total) = combine(*(total), value))
#define merge(total, other) absorb(total, *(other), 0)
#define result_of(total) (*(total))

#endif
