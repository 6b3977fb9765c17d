/* On a GPU an array lies in registers: each work-item has some slots, with a run in each. Elements
 * pass from one work-item to another through one scratch area of local memory.
 *
 *   PLANES         the rows are planes
 *   TILE_ITEMS     the work-items of a tile, which is one plane or else all of the group's rows
 *   STACKS_ROWS    a group's rows are neighbours along ROW_AXIS, which has ROW_BLOCKS such groups
 *   SCRATCH_BYTES  the most local memory that a statement needs */

typedef struct {
    local uchar *scratch;
    index_t fold_step;
} row_context;

#define OPEN_ROWS(at)                                                \
    local uint4 scratch[(SCRATCH_BYTES + 15) / 16 + !SCRATCH_BYTES]; \
    row_context at = {(local uchar *)scratch, 0}

#define HOLD_STATES(reducer, name, count) \
    state_##reducer name[count];          \
    EACH(k, count)                        \
    clear_##reducer(&name[k])

/* Where a work-item stands: among those of its line, and among the group's lines. Neighbouring
 * work-items take neighbouring elements or, if `strided`, neighbouring lines. */
typedef struct {
    int item, line;
} thread_coord;

INLINE thread_coord coord_of(const bool strided, const int items)
{
    const int lines = TILE_ITEMS / items;
    const uint tile = PLANES ? (uint)ITEM_ID / TILE_ITEMS : 0;
    const uint id = (uint)ITEM_ID - tile * TILE_ITEMS;
    const thread_coord mine = {strided ? id / lines : id % items,
                               tile * lines + (strided ? id % lines : id / items)};
    return mine;
}

/* A place that does not exist stands in for one that does, so that it can be read with no branch.
 */
typedef struct {
    cursor c;
    bool row_exists;
    bool in_fold; /* its step of a fold exists */
    bool in_axis; /* the layout's mask lets it through */
    bool counts;  /* it is in the axis, and this work-item's own */
    int line;     /* in its tile */
    index_t element;
} place;

INLINE place find_row(const stage *s, row_context at, int line)
{
    place found = {origin(), true, true, true, true, line, 0};
#if STACKS_ROWS
    /* The last block moves back over the one before, so that its rows too lie evenly in memory. */
    index_t outer = GROUP_ID;
    const index_t own = take_digit(s, &outer, ROW_BLOCKS) * ROWS,
                  first = LESSER(own, EXTENT(ROW_AXIS) - ROWS);
    found.row_exists = first + line >= own;
    found.c = advance(s, advance(s, locate(s, found.c, outer, 0, ROW_AXIS), ROW_AXIS, first),
                      ROW_AXIS, line);
#else
    const index_t first = GROUP_ID * ROWS,
                  row = first + (PLANES ? (uint)ITEM_ID / TILE_ITEMS : line);
    found.row_exists = ROWS == 1 || row < EXTENT(ROW_COUNT);
    found.c = locate(s, found.c, found.row_exists ? row : first, 0, ROW_AXIS + 1);
#endif
#if FOLD_STREAM >= 0
    const cursor ahead = advance(s, found.c, FOLD_AXIS, at.fold_step);
    found.in_fold = iota_at(s, ahead, FOLD_STREAM) < EXTENT(FOLD_LIMIT);
    found.c = advance(s, found.c, FOLD_AXIS, found.in_fold ? at.fold_step : 0);
#elif FOLD_AXIS >= 0
    found.c = advance(s, found.c, FOLD_AXIS, at.fold_step);
#endif
    return found;
}

/* ---- Slots ----
 *
 * `items` work-items share `size` runs. Around a pass of an FFT with radix r, item t has the
 * butterflies j = t + b * items, and its slot b * r + m holds run j + m * size / r. With radix 1
 * that is simply every so many runs. */

#define SLOTTING const int items, const int size, const int radix, const int slot

INLINE int first_butterfly(SLOTTING)
{
    return slot / radix * items;
}

/* The run that item 0 holds in a slot. */
INLINE int first_run(SLOTTING)
{
    return first_butterfly(items, size, radix, slot) + slot % radix * (size / radix);
}

/* Whether any work-item uses a slot, and whether this one does. */
INLINE bool in_use(SLOTTING)
{
    return first_butterfly(items, size, radix, slot) < size / radix;
}

INLINE bool in_use_by(int item, SLOTTING)
{
    const int left = size / radix - first_butterfly(items, size, radix, slot);
    return left >= items || item < left;
}

/* The same for the first `length` runs. */
INLINE bool any_holds(const int length, SLOTTING)
{
    return in_use(items, size, radix, slot) && first_run(items, size, radix, slot) < length;
}

INLINE bool item_holds(int item, const int length, SLOTTING)
{
    const int least = first_run(items, size, radix, slot);
    return in_use_by(item, items, size, radix, slot) &&
           (least + items <= length || least + item < length);
}

/* A work-item that holds nothing in the slot shadows item 0. */
INLINE int run_in_slot(int item, const int length, SLOTTING)
{
    return first_run(items, size, radix, slot) +
           (item_holds(item, length, items, size, radix, slot) ? item : 0);
}
