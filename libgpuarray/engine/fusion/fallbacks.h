/* Work that no kernel does, spelled as graphs of what kernels do. The nodes live in an arena, and
 * borrow their inputs. */
#pragma once

#include "base/arena.h"
#include "recipe/node.h"
#include "runtime/device/traits.h"

/* Gives a view with an FFT node's shape and values, or NULL if the node stands as it is. */
ga_status ga_replace_fft(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                         const ga_view **replacement);

/* These two return NULL if memory runs out. The first gives a view of a new node: `view`, cast. */
const ga_view *ga_cast_view(ga_arena *arena, const ga_view *view, ga_dtype dtype);

/* A scatter's positions among `size` places, with -1 for each that comes again later. */
const ga_view *ga_last_positions(ga_arena *arena, const ga_view *positions, int64_t size);
