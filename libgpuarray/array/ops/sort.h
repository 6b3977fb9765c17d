#pragma once

#include "array/handle.h"

/* A recipe of `count` results of a sort, which its axis must have. It is built in a scope, and
 * passes a NULL array on. */
ga_array *ga_sorted(const ga_array *a, ga_sort_node how, int64_t count);
