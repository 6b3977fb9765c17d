/* How work-groups wait for one another, on a device that keeps a started group running.
 *
 * A group's work is decided by the ticket that it takes as it starts, and it waits only for lower
 * tickets. Their groups have started, so the lowest that is unfinished waits for nothing, and no
 * launch can hang, however few of its groups run at once.
 *
 *   SIGNALS_STREAM  the queue's counters, of which the first gives the tickets. Every launch finds
 *                   them all 0, and leaves them so */

#define SIGNAL(k) (MEMORY(SIGNALS_STREAM, volatile uint) + (k))

/* Each of these counts from 0 to `last` and then returns to 0. What a group wrote before it
 * releases a counter is visible to a group that has acquired the new count. */
#ifdef __NV_CL_C_VERSION

INLINE uint count_up(global volatile uint *counter, uint last)
{
    uint before;
    asm volatile("atom.relaxed.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(counter), "r"(last)
                 : "memory");
    return before;
}

INLINE void release(global volatile uint *counter, uint last)
{
    asm volatile("red.release.gpu.global.inc.u32 [%0], %1;" ::"l"(counter), "r"(last) : "memory");
}

INLINE uint acquire(global volatile uint *counter)
{
    uint count;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
    return count;
}

#else

INLINE uint count_up(global volatile uint *counter, uint last)
{
    const uint before = atomic_inc(counter);
    if (before == last)
        atomic_xchg(counter, 0);
    return before;
}

INLINE void release(global volatile uint *counter, uint last)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    count_up(counter, last);
}

INLINE uint acquire(global volatile uint *counter)
{
    const uint count = atomic_add(counter, 0);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    return count;
}

#endif

/* For one work-item of each group. */
INLINE uint take_ticket(const stage *s)
{
    return count_up(SIGNAL(0), get_num_groups(0) - 1);
}

/* Acquiring empties the compute unit's cache, so the loop only reads. */
INLINE void wait_until(global volatile uint *counter, uint count)
{
    while (acquire(counter) < count)
        while (*counter < count)
            continue;
}
