/* Work that no kernel does, or does fast, as graphs of work that one does. */
#pragma once

#include "base/arena.h"
#include "recipe/node.h"
#include "runtime/device/traits.h"

/* Each gives a view of the node's shape and dtype, or NULL if the node needs no replacement. The
 * new nodes may need replacing in turn. */
ga_status ga_replace_fft(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                         const ga_view **replacement);
ga_status ga_replace_sort(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                          const ga_view **replacement);

ga_status ga_replace_tall_reduction(ga_arena *arena, const ga_traits *traits, const ga_node *node,
                                    const ga_view **replacement);

/* `use` is the first view of a reduction that the job meets. */
ga_status ga_replace_window_sum(ga_arena *arena, const ga_view *use, bool leads_to_fft,
                                const ga_view **replacement);
