/* A template: a scan's arithmetic. A `partial` is the value of some terms within a step, and a
 * `stretch` has one at each of a few consecutive places. Float products and all other scans each
 * define these:
 *
 *   partial_of(term)
 *   joined(prefix, partial)
 *   scan_stretch(terms, part)
 *   prepend(prefix, part)               joins a prefix to each of a stretch's partials
 *   last_of(part)
 *   carry_step(steps, last)             moves a state past a step, given its last partial
 *   carry_split(splits, steps)          moves a state past a split, given its last state
 *   value_at(splits, steps, partial)    the running value, by the same operations as those two
 *   finish(splits, steps, part, values) the same for a stretch
 *
 *   STRETCH         the places in a stretch
 *   FOLLOWS_SPLITS  there may be splits before this one */

#define EACH_PLACE \
    UNROLL         \
    for (int place = 0; place < STRETCH; place++)

/* Places from `first` up to `end`. Even the first term is combined with something: a term that is a
 * product could otherwise be fused into some of the later additions, and rounded before others. */
INLINE void scan_places(const value_t *terms, value_t *values, int first, int end)
{
    value_t so_far = IDENTITY;
    EACH_PLACE
        if (place >= first && place < end)
            values[place] = so_far = combine(so_far, terms[place]);
}

/* A float sum goes in halves, so that no value is rounded more than four times. */
INLINE void scan_plainly(const value_t *terms, value_t *values)
{
    enum { HALF = REDUCER == SUM && FLOATING ? 4 : STRETCH };
    scan_places(terms, values, 0, HALF);
    scan_places(terms, values, HALF, STRETCH);
    EACH_PLACE
        if (place >= HALF)
            values[place] = combine(values[HALF - 1], values[place]);
}

#if SCALES

/* The significand is normalised, except on its way to value_at. */
typedef struct {
    COPIED value_t significand;
    COPIED int exponent;
} partial;

/* Scaling every term costs more than memory does, so most stretches have only one exponent. */
typedef struct {
    value_t values[STRETCH]; /* within 2^40 of 1 at first; a prefix adds under 5 bits */
    int exponent;
    bool is_plain;
    int excesses[STRETCH]; /* over that exponent, and all 0 if the stretch is plain */
} stretch;

INLINE partial partial_of(value_t term)
{
    const int exponent = normalise(&term);
    const partial p = {term, exponent};
    return p;
}

INLINE void scan_stretch(const value_t *terms, stretch *part)
{
    scan_plainly(terms, part->values);
    part->exponent = 0;
    part->is_plain = true;
    EACH_PLACE {
        const part_t size = size_of(part->values[place]);
        part->is_plain &= (size >= power_of_two(-40)) & (size <= power_of_two(40));
        part->excesses[place] = 0;
    }
    if (part->is_plain)
        return;

    state product;
    clear(&product);
    EACH_PLACE {
        absorb(&product, terms[place], 0);
        part->values[place] = product.significand;
        part->excesses[place] = product.exponent;
    }
}

INLINE void prepend(partial prefix, stretch *part)
{
    part->exponent += prefix.exponent;
    EACH_PLACE
        part->values[place] = combine(prefix.significand, part->values[place]);
}

INLINE partial partial_at(const stretch *part, int place, int excess)
{
    const partial p = {part->values[place], part->exponent + excess};
    return p;
}

INLINE partial last_of(const stretch *part)
{
    partial last = partial_of(part->values[STRETCH - 1]);
    last.exponent += part->exponent + part->excesses[STRETCH - 1];
    return last;
}

INLINE partial joined(partial a, partial b)
{
    partial both = partial_of(combine(a.significand, b.significand));
    both.exponent += a.exponent + b.exponent;
    return both;
}

INLINE void carry_step(state *steps, partial last)
{
    multiply_by(steps, last.significand, last.exponent);
}

INLINE void carry_split(state *splits, const state *steps)
{
    merge(splits, steps);
}

INLINE value_t value_at(const state *splits, const state *steps, partial p)
{
    const value_t in_split = combine(steps->significand, p.significand);
    return unscaled(FOLLOWS_SPLITS ? combine(splits->significand, in_split) : in_split,
                    (FOLLOWS_SPLITS ? splits->exponent : 0) + steps->exponent + p.exponent);
}

INLINE void finish(const state *splits, const state *steps, const stretch *part, value_t *values)
{
    if (part->is_plain) {
        EACH_PLACE
            values[place] = value_at(splits, steps, partial_at(part, place, 0));
    } else {
        EACH_PLACE
            values[place] = value_at(splits, steps, partial_at(part, place, part->excesses[place]));
    }
}

#else

typedef value_t partial;

typedef struct {
    value_t values[STRETCH];
    value_t prefix; /* integers are exact in any order, so their prefixes wait here */
} stretch;

INLINE partial partial_of(value_t value)
{
    return value;
}

INLINE partial joined(partial a, partial b)
{
    return combine(a, b);
}

INLINE void scan_stretch(const value_t *terms, stretch *part)
{
    scan_plainly(terms, part->values);
    part->prefix = IDENTITY;
}

INLINE void prepend(partial prefix, stretch *part)
{
#if FLOATING
    EACH_PLACE
        part->values[place] = combine(prefix, part->values[place]);
#else
    part->prefix = combine(prefix, part->prefix);
#endif
}

INLINE partial partial_at(const stretch *part, int place)
{
    return FLOATING ? part->values[place] : combine(part->prefix, part->values[place]);
}

INLINE partial last_of(const stretch *part)
{
    return partial_at(part, STRETCH - 1);
}

#undef carried
#if FLOATING && REDUCER == SUM
#define carried(total, term) ((total)->sum + ((total)->error + (term)))

/* The two-sum leaves as the sum exactly what `carried` gives, and an error too small to move it. */
INLINE void carry_step(state *steps, partial last)
{
    set_two_sum(steps, steps->sum, steps->error + last, -0.0f);
}

INLINE void carry_split(state *splits, const state *steps)
{
    carry_step(splits, steps->sum);
}
#else
#define carried(total, term) combine(*(total), term)

INLINE void carry_step(state *steps, partial last)
{
    absorb(steps, last, 0);
}

INLINE void carry_split(state *splits, const state *steps)
{
    merge(splits, steps);
}
#endif

INLINE value_t value_at(const state *splits, const state *steps, partial p)
{
    const value_t in_split = carried(steps, p);
    return FOLLOWS_SPLITS ? carried(splits, in_split) : in_split;
}

INLINE void finish(const state *splits, const state *steps, const stretch *part, value_t *values)
{
    EACH_PLACE
        values[place] = value_at(splits, steps, partial_at(part, place));
}

#endif
