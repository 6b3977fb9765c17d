#include "tune/callback.h"

ga_status ga_callback_end(ga_status begun, ga_status returned, const char *owner, const char *name)
{
    const ga_status recorded = ga_swap_unhandled(begun);
    if (begun == GA_OK)
        ga_swap_unhandled(recorded);
    if (recorded != GA_OK || returned == GA_OK)
        return recorded;
    return ga_fail(returned, "`%s` of %s failed with status %d", name, owner, (int)returned);
}
