/* The strategies: which configuration to look at next. They know a configuration by its index and
 * its cost alone, and keep no memory of their own. So with the same seed and costs a search takes
 * the same path, which is all that resuming needs. */
#pragma once

#include "tune/space.h"

typedef struct ga_visit {
    bool is_admitted;
    double cost; /* less is better; infinite for one that failed */
    bool is_last;
} ga_visit;

/* Fills a zeroed visit. It may be asked for one index again. */
typedef ga_status ga_visitor(void *context, int64_t index, ga_visit *visit);

/* Ends when all have been seen, at a last visit or a failure, or after GA_MAX_TUNE_VISITS. */
ga_status ga_search(const ga_search_space *space, ga_strategy strategy, uint64_t seed,
                    ga_visitor *visitor, void *context);
