/* Calling a user's function. It has failed if it says so, or if it leaves a failure uncleared. */
#pragma once

#include "base/error.h"

/* Gives what the end needs. */
static inline ga_status ga_callback_begin(void)
{
    return ga_swap_unhandled(GA_OK);
}

/* Gives the callback's failure, which is recorded by then. It is the field `name` of `owner`. */
ga_status ga_callback_end(ga_status begun, ga_status returned, const char *owner, const char *name);
