/* What planning assumes of hardware, where OpenCL does not tell. A wrong guess only costs speed. */
#pragma once

#include "base/integer.h"

enum {
    GA_WARP = 32,               /* a GPU's work-items that run in step */
    GA_GROUP_SIZE = 256,        /* work-items in a group, unless there is a reason for others */
    GA_ACCESS_BYTES = 16,       /* a GPU's widest access */
    GA_SECTOR_BYTES = 32,       /* the least that its memory moves */
    GA_GPU_LINE_BYTES = 128,    /* its cache line, and one word of each bank of local memory */
    GA_GROUP_REGISTERS = 65536, /* of 32 bits */
    GA_SMALL_BYTES = 1 << 20, /* an array that costs less to walk in any order than a launch does */
    GA_CPU_LINE_BYTES = 64,
    GA_CPU_CACHE_BYTES = 16 << 20,
    GA_MAX_ARGUMENT_BYTES = 4096, /* of a kernel, whatever the device would take */
};

/* The most that each work-item can have. Registers are dealt to four warps at a time, in eights. */
static inline int64_t ga_registers_in_group(int64_t items)
{
    return GA_GROUP_REGISTERS / ga_round_up(items, (int64_t)4 * GA_WARP) / 8 * 8;
}
