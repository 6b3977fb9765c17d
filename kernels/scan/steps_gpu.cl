/* A group is LINE_LANES lines x SCAN_LANES work-items, and in each step a work-item scans one run.
 * The runs' last partials are the leaves of a binary tree in local memory. As in Sklansky's scan,
 * a run then takes in the nodes on the left of its way to the root, from the nearest.
 *
 *   COLUMNS     neighbouring work-items take neighbouring lines
 *   BATCH       steps that are loaded together, and whose trees are built together
 *   LOOKS_BACK  a batch has one tree, and so counts as one step */

enum { SCAN_LANES = GROUP / LINE_LANES, RUN = LOAD_RUN, STEP = SCAN_LANES * RUN };

/* Node n has the children 2n and 2n + 1, and the roots are a whole level of such a heap. With
 * COLUMNS each line has a heap, and they are interleaved. */
enum {
    HEAPS = COLUMNS ? LINE_LANES : 1,
    HEAP_ITEMS = GROUP / HEAPS,
    LEAVES = BATCH * HEAP_ITEMS,
    TREE_LEAVES = LOOKS_BACK ? LEAVES : SCAN_LANES,
    ROOTS = LEAVES / TREE_LEAVES,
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

INLINE task find_task(const stage *s, index_t group)
{
    task t;
    t.line_lane = COLUMNS ? (uint)ITEM_ID % LINE_LANES : (uint)ITEM_ID / SCAN_LANES;
    t.scan_lane = COLUMNS ? (uint)ITEM_ID / LINE_LANES : (uint)ITEM_ID % SCAN_LANES;
    t.split = group;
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

/* From node n's `fan` descendants up to itself. */
INLINE void build_subtree(local partial *nodes, int n, const int fan)
{
    partial level[8];
    EACH(k, 8)
        if (k < fan)
            level[k] = NODE(n * fan + k);
    EACH(height, 3) {
        const int width = fan >> (height + 1);
        EACH(k, 4)
            if (k < width)
                NODE(n * width + k) = level[k] = joined(level[2 * k], level[2 * k + 1]);
    }
}

/* Three levels at a time, which saves barriers. */
INLINE void build_trees(local partial *nodes, const stretch *runs)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_STEP
        NODE(leaf_of(k)) = last_of(&runs[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int below = LEAVES; below > ROOTS; below /= 8) {
        const int fan = LESSER(below / ROOTS, 8), level = below / fan;
        UNROLL
        for (int first = level; first < 2 * level; first += HEAP_ITEMS) {
            const int n = first + (uint)ITEM_ID / HEAPS;
            if (n < 2 * level)
                build_subtree(nodes, n, fan);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void take_prefixes(const local partial *nodes, uint leaf, stretch *run)
{
    UNROLL
    for (uint width = 1; width < TREE_LEAVES; width *= 2)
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
