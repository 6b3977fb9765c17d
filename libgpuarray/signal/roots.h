/* Twiddle factors for recipes. */
#pragma once

#include "engine/fft/table.h"
#include "signal/common.h"

/* The roots along an axis, with `later_axes` of extent 1 after it. They come from a cached table,
 * or if there are very many, from a recipe that computes each where it is read. */
ga_array *ga_roots_along(ga_queue *queue, const ga_root_table *roots, int later_axes);
