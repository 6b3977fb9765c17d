/* A chain: row programs that run as the parts of one launch, as kernels/row/chain_gpu.cl describes.
 * A program by itself is a chain of one. */
#pragma once

#include "engine/row/program.h"

enum { GA_TICKET_BYTES = 16 }; /* of local memory */

typedef struct ga_chain {
    int count;
    ga_row_program *programs[GA_MAX_PARTS];

    /* If there are several. */
    int64_t blocks, lag;
    int64_t block_rows[GA_MAX_PARTS];
    bool has_ring;
    ga_memory ring;
    int64_t ring_blocks, ring_block_bytes; /* with no ring, all the blocks and 0 */
} ga_chain;

static inline int64_t ga_count_tiles(const ga_chain *chain, int part)
{
    return ga_divide_up(chain->block_rows[part], chain->programs[part]->rows);
}

int64_t ga_count_groups(const ga_chain *chain);

/* Adds a step for a program. If it might join a chain, the step only keeps a copy of it. */
ga_status ga_add_rows(ga_planner *planner, ga_row_program *program);

/* Once the plan has all its steps, emits those that kept a program, in chains where that is faster.
 */
ga_status ga_chain_sweeps(const ga_planner *planner);

ga_status ga_emit_rows(const ga_planner *planner, const ga_chain *chain);
