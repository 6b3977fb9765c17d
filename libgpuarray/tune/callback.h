/* Calling a user's function. It has failed if it says so, or if it leaves a failure uncleared. */
#pragma once

#include "base/error.h"

/* Follows ga_failures_begin and the call. Gives the callback's failure, which is recorded by then.
 * It is the field `name` of `owner`. */
ga_status ga_callback_end(const ga_unhandled *begun, ga_status returned, const char *owner,
                          const char *name);
