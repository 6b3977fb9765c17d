/* On a GPU an array lies in registers: each work-item has some slots, with a run in each. Elements
 * pass from one work-item to another through one scratch area of local memory.
 *
 *   SCRATCH_BYTES  the most local memory that a statement needs */

typedef struct {
    local uchar *scratch;
    index_t first_row, end_row; /* the group's rows begin at one, and none exists from the other */
    index_t fold_step;
} row_context;

#define OPEN_ROWS(at)                                                \
    local uint4 scratch[(SCRATCH_BYTES + 15) / 16 + !SCRATCH_BYTES]; \
    row_context at = {(local uchar *)scratch, GROUP_ID * ROWS, EXTENT(ROW_COUNT), 0}

#define HOLD_STATES(reducer, name, count) \
    state_##reducer name[count];          \
    EACH(k, count)                        \
    clear_##reducer(&name[k])

/* Where a work-item stands: among those of its line, and among the group's lines. Neighbouring
 * work-items take neighbouring elements or, if `strided`, neighbouring lines. */
typedef struct {
    int item, line;
} thread_coord;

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

/* A work-item that holds nothing in the slot shadows the last that does. */
INLINE int run_in_slot(int item, const int length, SLOTTING)
{
    const int first = first_run(items, size, radix, slot);
    const int holders =
        LESSER(size / radix - first_butterfly(items, size, radix, slot), length - first);
    return first + (holders >= items ? item : min(item, holders - 1));
}

/* The slot with a work-item's nth run. Memory is faster if it is walked in that order. */
INLINE int slot_in_order(const int items, const int size, const int radix, const int n)
{
    const int butterflies = (size / radix + items - 1) / items;
    return n < butterflies * radix ? n % butterflies * radix + n / butterflies : n;
}
