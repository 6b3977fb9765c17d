/* A long line in one pass. A group takes a tile, which is one batch. It publishes the tile's total,
 * and waits for those of the tiles just before it.
 *
 * SPLIT_TILES tiles make a split, and the first of them publishes the state before that split. A
 * tile starts from the state that is a fixed number of splits back, and adds what lies between in
 * its order. So the result does not depend on which groups were quickest.
 *
 *   TOTALS_STREAM   zeroed memory, with RECORD_WORDS for each record of a line: a total and a state
 *                   for each tile. Each word has 32 bits of the record and a flag */

enum { SPLIT_TILES = 16, WINDOW = GROUP / SPLIT_TILES };

typedef union {
    uint words[RECORD_WORDS];
    partial total;
    state before;
} record;

INLINE global volatile ulong *find_record(const stage *s, task t, index_t tile, const bool is_state)
{
    return MEMORY(TOTALS_STREAM, volatile ulong) + t.line.at[TOTALS_STREAM] +
           (2 * tile + is_state) * RECORD_WORDS;
}

INLINE void publish(global volatile ulong *words, record r)
{
    EACH(k, RECORD_WORDS)
        words[k] = upsample(1U, r.words[k]);
}

INLINE record wait_for(const global volatile ulong *words)
{
    record r;
    for (bool is_whole = false; !is_whole;) {
        is_whole = true;
        EACH(k, RECORD_WORDS) {
            const ulong word = words[k];
            r.words[k] = word;
            is_whole &= word >> 32 != 0;
        }
    }
    return r;
}

/* Each work-item waits for one tile of the window, but the last for the state before it. That
 * leaves the state before this tile's split in seen[GROUP - 1], and the state of the tiles before
 * it in that split in seen[GROUP - SPLIT_TILES]. */
INLINE void look_back(const stage *s, task t, local record *seen)
{
    const index_t first = (t.split / SPLIT_TILES - WINDOW + 1) * SPLIT_TILES,
                  tile = first + ITEM_ID;
    const bool is_last = ITEM_ID == GROUP - 1;
    record r = {0};
    clear(&r.before);
    if (is_last ? first > 0 : tile >= 0 && tile < t.split)
        r = wait_for(find_record(s, t, is_last ? first : tile, is_last));
    seen[ITEM_ID] = r;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (ITEM_ID < WINDOW) {
        const index_t start = first + ITEM_ID * SPLIT_TILES;
        state steps;
        clear(&steps);
        EACH(k, SPLIT_TILES)
            if (start >= 0 && start + k < t.split)
                carry_step(&steps, seen[ITEM_ID * SPLIT_TILES + k].total);
        seen[ITEM_ID * SPLIT_TILES].before = steps;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (is_last) {
        EACH(k, WINDOW - 1) {
            const state steps = seen[k * SPLIT_TILES].before;
            if (first + k * SPLIT_TILES >= 0)
                carry_split(&r.before, &steps);
        }
        if (t.split % SPLIT_TILES == 0)
            publish(find_record(s, t, t.split, true), r);
        seen[ITEM_ID] = r;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

STAGE_KERNEL(scan)
{
    OPEN_STAGE(s);
    local uint ticket;
    local partial nodes[2 * LEAVES] __attribute__((aligned(16)));
    local record seen[GROUP];
    if (ITEM_ID == 0)
        ticket = take_ticket(s);
    barrier(CLK_LOCAL_MEM_FENCE);
    const task t = find_task(s, ticket);

    value_t terms[BATCH][RUN];
    stretch runs[BATCH];
    load_batch(s, t, t.begin, terms);
#if PREFETCH_STREAM >= 0
    /* A tile waits for the slowest of the loads before it, and those from the cache are all quick.
     */
    const index_t ahead = ITEM_ID * BATCH * RUN + EXTENT(PREFETCH_AHEAD);
    if (ahead < EXTENT(ALONG) - t.begin)
        PREFETCH(advance(s, t.line, ALONG, t.begin + ahead));
#endif
    EACH_STEP
        scan_stretch(terms[k], &runs[k]);
    build_trees(nodes, runs);
    if (ITEM_ID == 0) {
        record r = {0};
        r.total = NODE(1);
        publish(find_record(s, t, t.split, false), r);
    }
    EACH_STEP
        take_prefixes(nodes, leaf_of(k), &runs[k]);

    look_back(s, t, seen);
    const state splits = seen[GROUP - 1].before, steps = seen[GROUP - SPLIT_TILES].before;
    EACH_STEP
        store_step(s, find_run(s, t, t.begin + k * STEP), &splits, &steps, &runs[k]);
}
