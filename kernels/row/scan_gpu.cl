/* A template: a statement that scans each row, by the arithmetic of scan/scan_gpu.cl. The row goes
 * through local memory, so that each work-item gets stretches of consecutive elements. Their last
 * partials are the leaves of a heap, and each stretch takes in the nodes on the left of its way to
 * the root.
 *
 *   SCAN_LEAVES  a power of two, with room for every work-item's stretches */

#define SCAN_PLACE(element) ((element) + (element) / STRETCH) /* padded against bank conflicts */

INLINE void STATEMENT(const stage *s, row_context at, const value_t *values, value_t *results)
{
    enum {
        OWN = ((CAPACITY + STRETCH - 1) / STRETCH + LINE_ITEMS - 1) / LINE_ITEMS,
        NODE_BYTES = (LINES * 2 * SCAN_LEAVES * sizeof(partial) + 15) / 16 * 16,
    };
    const thread_coord mine = coord_of(STRIDED, LINE_ITEMS);
    local partial *const nodes = (local partial *)at.scratch + mine.line * 2 * SCAN_LEAVES;
    local value_t *const row =
        (local value_t *)(at.scratch + NODE_BYTES) + mine.line * SCAN_LEAVES * (STRETCH + 1);

    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_SLOT(slot) {
        const place here = find_slot(s, at, slot);
        EACH(lane, LAYOUT_RUN)
            if (here.counts)
                row[SCAN_PLACE((uint)here.element + lane)] = values[slot * LAYOUT_RUN + lane];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    stretch own[OWN];
    EACH(k, OWN) {
        const uint leaf = mine.item + k * LINE_ITEMS;
        value_t terms[STRETCH];
        EACH(lane, STRETCH)
            terms[lane] =
                leaf * STRETCH + lane < EXTENT(AXIS) ? row[leaf * (STRETCH + 1) + lane] : IDENTITY;
        scan_stretch(terms, &own[k]);
        nodes[SCAN_LEAVES + leaf] = last_of(&own[k]);
    }

    /* Only nodes whose leaves all exist are ever on the left of a way to the root. */
    UNROLL
    for (int width = 2; width < SCAN_LEAVES; width *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH(k, OWN) {
            const int number = mine.item + k * LINE_ITEMS, node = SCAN_LEAVES / width + number;
            if (number < OWN * LINE_ITEMS / width)
                nodes[node] = joined(nodes[2 * node], nodes[2 * node + 1]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    state none;
    clear(&none);
    EACH(k, OWN) {
        const uint leaf = mine.item + k * LINE_ITEMS;
        UNROLL
        for (uint width = 1; width < SCAN_LEAVES; width *= 2)
            if (leaf & width)
                prepend(nodes[(SCAN_LEAVES + leaf) / width - 1], &own[k]);
        value_t scanned[STRETCH];
        finish(&none, &none, &own[k], scanned);
        EACH(lane, STRETCH)
            row[leaf * (STRETCH + 1) + lane] = scanned[lane];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_SLOT(slot)
        EACH(lane, LAYOUT_RUN)
            results[slot * LAYOUT_RUN + lane] =
                row[SCAN_PLACE((uint)find_slot(s, at, slot).element + lane)];
}
