#include "tune/callback.h"

ga_status ga_callback_end(const ga_unhandled *begun, ga_status returned, const char *owner,
                          const char *name)
{
    const ga_status recorded = ga_failures_end(begun, true);
    if (recorded != GA_OK || returned == GA_OK)
        return recorded;
    return ga_fail(returned, "`%s` of %s failed with status %d", name, owner, (int)returned);
}
