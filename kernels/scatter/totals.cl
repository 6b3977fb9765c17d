/* One pass over the terms, which adds them to their bins' sums or raises their bins' exponents. The
 * load gives a term and its position. A work-item gathers the consecutive terms of one bin before
 * it touches memory, so a bin that gets them all is no bottleneck.
 *
 *   ADDS_TERMS   BINS_STREAM holds the sums, and not the exponents
 *   COPIES       of the bins that a group keeps in local memory, each of LOCAL_SLOTS; or 0
 *   ITEMS        runs that a work-item loads at a time
 *   WHOLE_RUNS   no run is short */

enum { WORDS = ADDS_TERMS ? SUM_WORDS : 1, STEP = GREATER(COPIES, 1), RUN = LOAD_RUN };

INLINE fixed combined(fixed a, fixed b)
{
    return ADDS_TERMS ? add_fixed(a, b) : (fixed)(GREATER(a.x, b.x), 0);
}

/* Each word's carry follows from the value that its addition replaced. So the words end as the
 * whole sum, however the work-items' additions interleave. */
#define COMBINE_ATOMICALLY(name, space)                                      \
    INLINE void name(space uint *words, const int step, fixed amount)        \
    {                                                                        \
        uint carry = 0;                                                      \
        EACH(word, WORDS) {                                                  \
            const uint term = word_of(amount, word) + carry;                 \
            carry = term < carry;                                            \
            if (term && ADDS_TERMS)                                          \
                carry = atomic_add(&words[word * step], term) + term < term; \
            else if (term)                                                   \
                atomic_max(words, term);                                     \
        }                                                                    \
    }
COMBINE_ATOMICALLY(combine_global, global)
COMBINE_ATOMICALLY(combine_local, local)

/* A work-item that is alone in its group needs no atomics for the group's bins. */
#define IS_ALONE (GROUP == 1 && COPIES > 0)

/* With a copy for every lane or two of a warp, even equal bins seldom collide. */
enum { GATHERS = !IS_ALONE && COPIES < 16 };

INLINE void combine_into(const stage *s, local uint *own, index_t slot, fixed amount)
{
    local uint *words = own + (COPIES ? slot * WORDS * STEP + ITEM_ID % STEP : 0);
    if (IS_ALONE) {
        amount = combined(read_local_sum(words, STEP, WORDS), amount);
        EACH(word, WORDS)
            words[word * STEP] = word_of(amount, word);
    } else if (COPIES) {
        combine_local(words, STEP, amount);
    } else {
        combine_global(MEMORY(BINS_STREAM, uint) + slot * WORDS, 1, amount);
    }
}

INLINE fixed amount_of(const stage *s, load_t term, const int part, index_t slot)
{
#if TERM_PARTS == 2
    const part_t x = part ? term.y : term.x;
#else
    const part_t x = term;
#endif
#if !FLOATING
    return (fixed)((ulong)x, 0);
#elif ADDS_TERMS
    return to_fixed(x, MEMORY(EXPONENTS_STREAM, int)[slot]);
#else
    return (fixed)(exponent_of(x), 0);
#endif
}

/* `held` is what the work-item has gathered for the parts of the bin `*held_bin`. */
INLINE void take_term(const stage *s, local uint *own, index_t bin, load_t term, index_t *held_bin,
                      fixed *held)
{
    EACH(part, TERM_PARTS) {
        const fixed amount = amount_of(s, term, part, bin * TERM_PARTS + part);
        if (!GATHERS)
            combine_into(s, own, bin * TERM_PARTS + part, amount);
        else if (bin != *held_bin)
            combine_into(s, own, *held_bin * TERM_PARTS + part, held[part]);
        if (GATHERS)
            held[part] = bin == *held_bin ? combined(held[part], amount) : amount;
    }
    *held_bin = bin;
}

/* The copies are read from different starts, which lie in different banks. */
INLINE void merge_copies(const stage *s, const local uint *own)
{
    for (int slot = ITEM_ID; slot < EXTENT(SLOT_COUNT); slot += GROUP) {
        fixed amount = 0;
        for (int copy = 0; copy < COPIES; copy++)
            amount =
                combined(amount, read_local_sum(own + slot * WORDS * STEP + (slot + copy) % STEP,
                                                STEP, WORDS));
        combine_global(MEMORY(BINS_STREAM, uint) + slot * WORDS, 1, amount);
    }
}

STAGE_KERNEL(totals)
{
    OPEN_STAGE(s);
    local uint own[LOCAL_SLOTS * WORDS * STEP];
#if COPIES
    for (int k = ITEM_ID; k < EXTENT(SLOT_COUNT) * WORDS * STEP; k += GROUP)
        own[k] = 0;
#endif
#if COPIES && !IS_ALONE
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    index_t held_bin = 0;
    fixed held[TERM_PARTS] = {(fixed)0};
    const index_t begin = GROUP_ID * EXTENT(RUNS_PER_GROUP);
    const index_t end = begin + LESSER(EXTENT(RUN_COUNT) - begin, EXTENT(RUNS_PER_GROUP));
    for (index_t first = begin + ITEM_ID; first < end; first += ITEMS * GROUP) {
        const bool whole = WHOLE_RUNS;
        load_t terms[ITEMS][RUN];
        long positions[ITEMS][RUN];
        cursor c;
        EACH(item, ITEMS) {
            c = locate_run(s, origin(), LESSER(first + item * GROUP, end - 1), 0, RANK, RUN,
                           RUNS_PER_LINE);
            load(s, c, whole, terms[item], positions[item]);
        }
        EACH(item, ITEMS) {
            EACH_LANE
                if (first + item * GROUP < end && positions[item][lane] >= 0)
                    take_term(s, own, positions[item][lane], terms[item][lane], &held_bin, held);
        }
    }
    EACH(part, GATHERS ? TERM_PARTS : 0)
        combine_into(s, own, held_bin * TERM_PARTS + part, held[part]);

#if COPIES && !IS_ALONE
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (COPIES)
        merge_copies(s, own);
}
