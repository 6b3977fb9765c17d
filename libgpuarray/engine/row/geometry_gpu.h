/* What the writing of a GPU's row kernel needs to know of its geometry. */
#pragma once

#include "engine/row/chain.h"
#include "engine/row/layouts.h"

enum { GA_SCAN_STRETCH = 8 }; /* consecutive elements that one work-item scans */

/* The lines of a tile that an exchange puts in local memory. */
int ga_exchange_lines(const ga_row_program *program, const ga_row_layout *source);

/* Whether an exchange's source has its lines along the result's other axis. */
bool ga_exchange_transposes(const ga_row_program *program, const ga_statement *exchange);

/* The leaves of the tree over a row's stretches. */
int ga_scan_leaves(const ga_row_program *program, const ga_row_layout *layout);

/* How far ahead of its own a group asks the cache for rows, or 0. */
int64_t ga_rows_to_prefetch(const ga_row_program *program);

/* The most registers that a work-item should take, or 0. */
int ga_cap_registers(const ga_chain *chain);
