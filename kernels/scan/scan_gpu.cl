/* A group takes its split's steps in turn, after the totals of the splits before. */

STAGE_KERNEL(scan)
{
    OPEN_STAGE(s);
    local partial nodes[2 * BATCH * GROUP];
    const task t = find_task(s, GROUP_ID);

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
