/* From the options' `local` and `tile` to one configuration's cover.
 *
 *     sizes:   size, with commas between
 *     size:    factor, with * or / between
 *     factor:  a parameter's name, or a whole number */
#pragma once

#include <gpuarray/tune.h>

#include "custom/kernel.h"

typedef struct ga_cover_rule {
    int rank;
    const char *local, *tile; /* either may be NULL */
} ga_cover_rule;

/* A text that is malformed is GA_ERR_ARGUMENT, and a size that is not a positive whole number
 * GA_ERR_LAUNCH. A configuration with no `values` only has the texts checked. */
ga_status ga_cover_of(ga_cover *cover, const ga_cover_rule *rule, ga_config config);
