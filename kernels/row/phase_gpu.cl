/* A template: a statement that runs the generated `phase` on every slot.
 *
 *   PHASE_KIND  what becomes of its values
 *   PADS        its first output has zeros outside the axis
 *   FENCES      other work-items may yet have to read what it writes over
 *
 * If PREFETCH_STREAM is not -1, it then asks for the rows that are PREFETCH_AHEAD further on. */

#define AT_SLOT(k, X) , input##k + slot *LAYOUT_RUN
#define AT_ROW(k, X) , input##k
#define TO_SLOT(k, X) , output##k + slot *LAYOUT_RUN
#define TO_RUN(k, X) , output##k
#define DECLARE_RUN(k, X) X output##k[LAYOUT_RUN];
#define RUN_PHASE(c, TO) \
    phase(s, c, !RAGGED PHASE_INPUTS(AT_SLOT) PHASE_ROW_INPUTS(AT_ROW) PHASE_OUTPUTS(TO))
#define STATEMENT_INPUTS \
    const stage *s, row_context at PHASE_INPUTS(INPUT_PARAMETER) PHASE_ROW_INPUTS(INPUT_PARAMETER)

#if PHASE_KIND == KEEPS

INLINE void STATEMENT(STATEMENT_INPUTS PHASE_OUTPUTS(OUTPUT_PARAMETER))
{
    EACH(n, SLOTS) {
        const int slot = SLOT_IN_ORDER(n);
        if (!may_hold(slot))
            continue;
        const place here = find_slot(s, at, slot);
        RUN_PHASE(here.c, TO_SLOT);
        EACH(lane, LAYOUT_RUN)
            if (PADS && !(here.in_axis && IS_IN_RUN(here, lane)))
                output0[slot * LAYOUT_RUN + lane] = 0;
    }
#if PREFETCH_STREAM >= 0
    at.first_row += EXTENT(PREFETCH_AHEAD);
    if (at.first_row < at.end_row)
        EACH_SLOT(slot)
            PREFETCH(find_slot(s, at, slot).c);
#endif
}

#elif PHASE_KIND == STORES

/* No read can pass a write, so all the writes come last. */
INLINE void STATEMENT(STATEMENT_INPUTS)
{
    WRITE_DTYPE output0[SLOTS * LAYOUT_RUN];
    EACH_SLOT(slot)
        RUN_PHASE(find_slot(s, at, slot).c, TO_SLOT);
    if (FENCES)
        barrier(CLK_GLOBAL_MEM_FENCE);
    if (!FLAT && !TWINS && !find_slot(s, at, 0).row_exists)
        return;
    EACH(n, SLOTS) {
        const int slot = SLOT_IN_ORDER(n);
        if (!may_hold(slot))
            continue;
        const place here = find_slot(s, at, slot);
        if (here.counts && ((!FLAT && !TWINS) || here.row_exists))
            write(s, here.c, !RAGGED, output0 + slot * LAYOUT_RUN);
    }
}

#else

#define absorb_slot OF_STATEMENT(absorb_slot)

/* Elements outside the axis are absorbed too, into states that are never used. */
INLINE void absorb_slot(STATEMENT_INPUTS, const int slot, cursor c, state *states)
{
    PHASE_OUTPUTS(DECLARE_RUN)
    RUN_PHASE(c, TO_RUN);
    EACH(lane, LAYOUT_RUN)
#if HAS_POSITIONS
        absorb(&states[slot * LAYOUT_RUN + lane], output0[lane], output1[lane]);
#else
        absorb(&states[slot * LAYOUT_RUN + lane], output0[lane], 0);
#endif
}

#define ABSORB_SLOT(c) \
    absorb_slot(s, at PHASE_INPUTS(AT_ROW) PHASE_ROW_INPUTS(AT_ROW), slot, c, states)

#if PHASE_KIND == SERIAL
INLINE void STATEMENT(STATEMENT_INPUTS, result_t *results)
{
    state states[SLOTS * LAYOUT_RUN];
    EACH(k, SLOTS * LAYOUT_RUN)
        clear(&states[k]);
#if STACKED /* unrolled, so that the compiler loads what the rows share once */
    EACH_SLOT(slot)
        EACH(number, SERIAL_TERMS)
#else
    NO_UNROLL
    for (index_t number = 0; number < EXTENT(SERIAL_AXIS); number++)
        EACH_SLOT(slot)
#endif
            ABSORB_SLOT(advance(s, find_slot(s, at, slot).c, SERIAL_AXIS, number));
    EACH(k, SLOTS * LAYOUT_RUN)
        results[k] = result_of(&states[k]);
}
#else
INLINE void STATEMENT(STATEMENT_INPUTS, state *states)
{
    if (!find_slot(s, at, 0).in_fold)
        return;
    EACH_SLOT(slot)
        ABSORB_SLOT(find_slot(s, at, slot).c);
}
#endif

#endif
