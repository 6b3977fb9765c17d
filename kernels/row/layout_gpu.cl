/* A template: which element a work-item holds in each of its SLOTS, in the layout LAYOUT.
 *
 *   STRIDED, LINE_ITEMS    as coord_of takes them
 *   SLOT_SIZE, SLOT_RADIX  as the slots' functions take them, for a line of LINE_RUNS
 *   HAS_NYQUIST            item 0 holds one more point, in the last slot
 *   SPLITS_PAIRS           each of those runs is a pair of samples, which take a slot each
 *   TWINS                  or each has a slot in two lines, which are half of the LINES apart
 *   FLAT                   instead, a tile's work-items take the runs of all its LINES in turn
 *   STACKED                instead, each work-item takes the same runs of every line
 *   LINE_AXIS              a plane's other axis. With LINES_MASKED it has fewer than LINES
 *   RAGGED                 the mask cuts a run in two
 *   DENSE                  every slot of every work-item holds a run of the axis */

#define may_hold INSTANCE(may_hold, LAYOUT)
#define enter_element INSTANCE(enter_element, LAYOUT)
#define find_slot INSTANCE(find_slot, LAYOUT)

#define DOUBLED (SPLITS_PAIRS | TWINS)
#define SLOTS_OF_LAYOUT LINE_ITEMS << TWINS, SLOT_SIZE, SLOT_RADIX
#define LAYOUT_SLOT SLOTS_OF_LAYOUT, slot >> DOUBLED
#define IS_NYQUIST(slot) (HAS_NYQUIST && (slot) == SLOTS - 1)
#define EACH_SLOT(slot) \
    EACH(slot, SLOTS)   \
        if (may_hold(slot))

/* For loads and stores. */
#define SLOT_IN_ORDER(n) (slot_in_order(SLOTS_OF_LAYOUT, (n) >> DOUBLED) << DOUBLED | (n)&DOUBLED)

/* Whether a lane of the run at a place is an element of the axis. */
#define IS_IN_RUN(at, lane) (!RAGGED || ((lane) >= (at).c.first && (lane) < (at).c.end))

INLINE bool may_hold(const int slot)
{
    return FLAT || STACKED || IS_NYQUIST(slot) || any_holds(LINE_RUNS, LAYOUT_SLOT);
}

#if AXIS >= 0
INLINE place enter_element(const stage *s, place at, int run)
{
#if ELEMENT_STREAM >= 0
    const index_t line_start = iota_at(s, at.c, ELEMENT_STREAM);
    at.c = advance(s, at.c, DIGIT_AXIS, run);
    index_t number = iota_at(s, at.c, ELEMENT_STREAM), entered = number;
#else
    const index_t number = run * LAYOUT_RUN, entered = 0;
#endif
#if MIRRORS
    at.counts &= number <= REAL_LENGTH / 2 || !is_own_mirror(line_start, REAL_FACTOR);
    number = LESSER(number, REAL_LENGTH - number);
#endif
    index_t element = number;
#if WRAPS
    element += (number < EXTENT(FIRST_ELEMENT) ? EXTENT(AXIS) : 0) - EXTENT(FIRST_ELEMENT);
    at.in_axis = SLOT_RADIX > 1 || number < EXTENT(AXIS);
#elif MOVED
    enum { DISTANCE = ELEMENT_STEP < 0 ? -ELEMENT_STEP : ELEMENT_STEP };
    element = ELEMENT_STEP < 0 ? EXTENT(FIRST_ELEMENT) - number : number - EXTENT(FIRST_ELEMENT);
    at.in_axis = element > -LAYOUT_RUN && element % DISTANCE == 0;
    element /= DISTANCE;
#endif
    if (MASKED && !WRAPS)
        at.in_axis &= element < EXTENT(AXIS);
    at.element = at.in_axis ? element : 0;
    at.counts &= at.in_axis;
    at.c = advance(s, at.c, AXIS, at.element - entered);
    at.c.first = GREATER(-at.element, 0);
    at.c.end = LESSER(EXTENT(AXIS) - at.element, LAYOUT_RUN);
    return at;
}
#endif

INLINE place find_slot(const stage *s, row_context at, const int slot)
{
#if FLAT
    enum { RUNS = CAPACITY / LAYOUT_RUN };
    const uint flat = (uint)ITEM_ID % TILE_ITEMS + slot * TILE_ITEMS;
    const bool holds = (slot + 1) * TILE_ITEMS <= LINES * RUNS || flat < LINES * RUNS;
    const int line = holds ? flat / RUNS : 0, run = holds ? flat % RUNS : 0;
#elif STACKED
    const int line = slot % LINES, column = ITEM_ID + slot / LINES * GROUP;
    const bool holds = (slot / LINES + 1) * GROUP <= LINE_RUNS || column < LINE_RUNS;
    const int run = holds ? column : 0;
#else
    const thread_coord mine = coord_of(STRIDED, LINE_ITEMS << TWINS);
    const bool holds =
        IS_NYQUIST(slot) ? mine.item == 0 : item_holds(mine.item, LINE_RUNS, LAYOUT_SLOT);
    const int line =
        (PLANES ? (uint)mine.line % (LINES >> TWINS) : mine.line) + (slot & TWINS) * (LINES / 2);
    const int held = IS_NYQUIST(slot) ? LINE_RUNS : run_in_slot(mine.item, LINE_RUNS, LAYOUT_SLOT);
    const int run = SPLITS_PAIRS ? 2 * held + slot % 2 : held;
#endif
    place found = find_row(s, at, line);
    found.counts = holds;
#if LINE_AXIS >= 0
    if (LINES_MASKED && line >= EXTENT(LINE_AXIS)) {
        found.counts = false;
        found.line = 0;
    }
    found.c = advance(s, found.c, LINE_AXIS, found.line);
#endif
#if AXIS >= 0
    found = enter_element(s, found, run);
#endif
    return found;
}
