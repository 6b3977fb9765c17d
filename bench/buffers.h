/* A case's operands as plain OpenCL buffers, for the contenders that do not use gpuarray. The
 * functions serve as, or inside, a contender's own. */
#pragma once

#include "contender.h"

typedef struct case_buffers {
    const rig *on;
    const bench_case *of;
    cl_mem x, y, z;
} case_buffers;
extern case_buffers buffers;

bool buffers_open(const rig *on, const bench_case *c);
bool buffers_finish(void);
bool buffers_poison(void);
bool buffers_read(void *elements, int64_t first, int64_t count);
void buffers_close(void);

/* One more buffer, which the caller releases. */
bool buffer_create(cl_mem *buffer, cl_mem_flags flags, size_t bytes);
