/* Several row programs as the parts of one launch, so that each finds in the cache what the part
 * before it has written.
 *
 * The rows are cut into blocks that share no data, and each part's rows of a block into tiles, one
 * for each group. The tickets go in rounds. In round r, part k has block r - k * CHAIN_LAG, and
 * waits until that block's counter shows that all the tiles of the earlier parts are done.
 *
 *   PARTS             their count
 *   RING_STREAMS(X)   those of a temporary that holds only RING_BLOCKS blocks, of RING_BLOCK_BYTES
 *                     each. A block may take its place there once the earlier one is done
 *
 * These are parameters, as are those two and CHAIN_BLOCKS and CHAIN_LAG:
 *
 *   FIRST_TILE + k    the tiles of a round before part k's. For k = PARTS it is all of them
 *   BLOCK_ROWS + k    part k's rows in a block
 *   PART_EXTENTS      the extents of each part's axes in turn */

#define ROUND_TILES EXTENT(FIRST_TILE + PARTS)
#define COUNTER(block) SIGNAL(SIGNALS_APART + (block))

enum { SIGNALS_APART = 32 }; /* the tickets have a cache line to themselves */

typedef struct {
    int part; /* or -1 if the ticket has no work */
    index_t block, tile, first_tile;
    uint room; /* what the counter of the block that had its place in the ring showed at first */
} turn;

INLINE turn turn_of(const stage *s, index_t ticket)
{
    turn t = {0};
    t.tile = take_digit(s, &ticket, FIRST_TILE + PARTS);
    EACH(k, PARTS) {
        if (t.tile >= EXTENT(FIRST_TILE + k)) {
            t.part = k;
            t.first_tile = EXTENT(FIRST_TILE + k);
        }
    }
    t.tile -= t.first_tile;
    t.block = ticket - t.part * EXTENT(CHAIN_LAG);
    t.part = t.block >= 0 && t.block < EXTENT(CHAIN_BLOCKS) ? t.part : -1;
    return t;
}

/* Each group that waits for a counter adds to it afterwards, so the last of them can clear it. */
INLINE uint last_count(const stage *s, index_t block)
{
    const bool is_replaced = block + EXTENT(RING_BLOCKS) < EXTENT(CHAIN_BLOCKS);
    return ROUND_TILES + (is_replaced ? EXTENT(FIRST_TILE + 1) : 0) - 1;
}

INLINE bool asks_for_room(const stage *s, turn t)
{
    return ITEM_ID == 0 && t.part == 0 && t.block >= EXTENT(RING_BLOCKS);
}

INLINE turn take_turn(stage *s, local uint *ticket)
{
    if (ITEM_ID == 0) {
        const turn t = turn_of(s, *ticket = take_ticket(s));
        if (t.part > 0)
            wait_until(COUNTER(t.block), t.first_tile);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    turn t = turn_of(s, *ticket);
    if (asks_for_room(s, t))
        t.room = *COUNTER(t.block - EXTENT(RING_BLOCKS));
    const long skipped = quotient(s, GREATER(t.block, 0), RING_BLOCKS) * EXTENT(RING_BLOCKS);
#define TURN_RING(k) s->base[k] -= skipped * EXTENT(RING_BLOCK_BYTES);
    RING_STREAMS(TURN_RING)
    return t;
}

#define OPEN_CHAIN(t)  \
    local uint ticket; \
    const turn t = take_turn(&bound, &ticket)

INLINE void enter_part(stage *s, row_context *at, turn t, const int part, const int rows)
{
#if MAGIC
#define COPY_EXTENT(to, from)                            \
    EXTENT(to) = EXTENT(from);                           \
    s->given.multiplier[to] = s->given.multiplier[from]; \
    s->given.shift[to] = s->given.shift[from];
#else
#define COPY_EXTENT(to, from) EXTENT(to) = EXTENT(from);
#endif
#define ENTER_AXIS(axis) COPY_EXTENT(axis, PART_EXTENTS + part * RANK + axis)
    ALL_AXES(ENTER_AXIS)
    at->first_row = t.block * EXTENT(BLOCK_ROWS + part) + t.tile * rows;
    at->end_row = (t.block + 1) * EXTENT(BLOCK_ROWS + part);
}

/* Before the first part's stores. The counter was read early, and has seldom been too low. */
INLINE void wait_for_room(const stage *s, turn t)
{
    if (asks_for_room(s, t)) {
        const index_t replaced = t.block - EXTENT(RING_BLOCKS);
        if (t.room < ROUND_TILES)
            wait_until(COUNTER(replaced), ROUND_TILES);
        count_up(COUNTER(replaced), last_count(s, replaced));
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}

/* No group of this launch reads what the last part writes. */
INLINE void end_turn(const stage *s, turn t)
{
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ITEM_ID == 0 && t.part == PARTS - 1)
        count_up(COUNTER(t.block), last_count(s, t.block));
    else if (ITEM_ID == 0 && t.part >= 0)
        release(COUNTER(t.block), last_count(s, t.block));
}
