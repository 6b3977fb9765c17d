/* A group is LINE_LANES lines x SCAN_LANES work-items, and in each step a work-item scans one run.
 * The runs' last partials are the leaves of a binary tree in local memory. As in Sklansky's scan,
 * a run then takes in the nodes on the left of its way to the root, from the nearest.
 *
 *   COLUMNS  neighbouring work-items take neighbouring lines
 *   BATCH    steps that are loaded together, and whose trees are built together */

enum { SCAN_LANES = GROUP / LINE_LANES, RUN = LOAD_RUN, STEP = SCAN_LANES * RUN };

/* Node n has the children 2n and 2n + 1, and the roots are a whole level of such a heap. With
 * COLUMNS each line has a heap, and they are interleaved. */
enum {
    HEAPS = COLUMNS ? LINE_LANES : 1,
    HEAP_ITEMS = GROUP / HEAPS,
    LEAVES = BATCH * HEAP_ITEMS,
    ROOTS = LEAVES / SCAN_LANES,
};

#define EACH_STEP \
    UNROLL        \
    for (int k = 0; k < BATCH; k++)

/* The work-item's part of a split. */
typedef struct {
    int line_lane, scan_lane;
    bool active;
    cursor line;
    index_t split, begin, end;
} task;

INLINE task find_task(const stage *s)
{
    task t;
    t.line_lane = COLUMNS ? (uint)ITEM_ID % LINE_LANES : (uint)ITEM_ID / SCAN_LANES;
    t.scan_lane = COLUMNS ? (uint)ITEM_ID / LINE_LANES : (uint)ITEM_ID % SCAN_LANES;
    t.split = GROUP_ID;
    const index_t line = take_digit(s, &t.split, LINE_BLOCKS) * LINE_LANES + t.line_lane;
    t.active = line < EXTENT(LINE_COUNT);
    t.line = locate(s, origin(), t.active ? line : 0, 0, ALONG);
    t.begin = t.split * EXTENT(SPLIT_LENGTH);
    t.end = t.begin + LESSER(EXTENT(ALONG) - t.begin, EXTENT(SPLIT_LENGTH));
    return t;
}

INLINE cursor find_run(const stage *s, task t, index_t step)
{
    cursor c = enter_run(s, t.line, ALONG, step + t.scan_lane * RUN, RUN);
    c.end = t.active && step < t.end ? c.end : 0;
    return c;
}

/* A missing run has no effect. A short one repeats a term, but only past the line's end. */
INLINE void load_batch(const stage *s, task t, index_t first_step, value_t (*terms)[RUN])
{
    if (find_run(s, t, first_step + (BATCH - 1) * STEP).end == RUN) {
        EACH_STEP
            load(s, find_run(s, t, first_step + k * STEP), true, terms[k]);
        return;
    }
    EACH_STEP {
        const cursor c = find_run(s, t, first_step + k * STEP);
        EACH_PLACE
            terms[k][place] = IDENTITY;
        if (c.end > 0)
            load(s, c, false, terms[k]);
    }
}

#define NODE(n) nodes[(n)*HEAPS + (uint)ITEM_ID % HEAPS]

INLINE uint leaf_of(int k)
{
    return LEAVES + k * HEAP_ITEMS + (uint)ITEM_ID / HEAPS;
}

INLINE void build_trees(local partial *nodes, const stretch *runs)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_STEP
        NODE(leaf_of(k)) = last_of(&runs[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int level = LEAVES / 2; level >= ROOTS; level /= 2) {
        UNROLL
        for (int first = level; first < 2 * level; first += HEAP_ITEMS) {
            const int n = first + (uint)ITEM_ID / HEAPS;
            if (n < 2 * level)
                NODE(n) = joined(NODE(2 * n), NODE(2 * n + 1));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void take_prefixes(const local partial *nodes, uint leaf, stretch *run)
{
    UNROLL
    for (uint width = 1; width < SCAN_LANES; width *= 2)
        if (leaf & width)
            prepend(NODE(leaf / width - 1), run);
}

INLINE void store_step(const stage *s, cursor c, const state *splits, const state *steps,
                       const stretch *run)
{
    value_t values[RUN];
    finish(splits, steps, run, values);
    if (c.end == RUN)
        store_run(s, c, true, values);
    else if (c.end > 0)
        store_run(s, c, false, values);
}

STAGE_KERNEL(scan)
{
    OPEN_STAGE(s);
    local partial nodes[2 * BATCH * GROUP];
    const task t = find_task(s);

    /* One work-item of each line goes through the totals, which leaves the unit to other groups. */
    state splits, steps;
    clear(&steps);
    carry_into(s, t.line, t.scan_lane == 0 ? t.split : 0, &splits);
#if FOLLOWS_SPLITS && GROUP > LINE_LANES
    local state shared[LINE_LANES];
    if (t.scan_lane == 0)
        shared[t.line_lane] = splits;
    barrier(CLK_LOCAL_MEM_FENCE);
    splits = shared[t.line_lane];
#endif

    for (index_t step = t.begin; step < t.end; step += BATCH * STEP) {
        value_t terms[BATCH][RUN];
        stretch runs[BATCH];
        load_batch(s, t, step, terms);
        EACH_STEP
            scan_stretch(terms[k], &runs[k]);
        if (SCAN_LANES > 1)
            build_trees(nodes, runs);

        EACH_STEP {
            take_prefixes(nodes, leaf_of(k), &runs[k]);
            store_step(s, find_run(s, t, step + k * STEP), &splits, &steps, &runs[k]);
            const partial last = SCAN_LANES > 1 ? NODE(leaf_of(k) / SCAN_LANES) : last_of(&runs[k]);
            if (!SPLITTING || t.scan_lane == 0)
                carry_step(&steps, last);
        }
    }
    if (SPLITTING && t.active && t.scan_lane == 0)
        write_total(s, t.line, t.split, &steps);
}
