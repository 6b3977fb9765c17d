/* Recipes that send elements to places, as the nodes of these names do. They are built in a scope,
 * and pass a NULL array on: see array/ops/compose.h. */
#pragma once

#include "array/handle.h"

/* A vector of `places` sums, in the dtype of the terms, which have the shape of the positions. */
ga_array *ga_totals(const ga_array *positions, const ga_array *terms, int64_t places);

ga_array *ga_winners(const ga_array *positions, const ga_array *ordinals, int64_t places);
