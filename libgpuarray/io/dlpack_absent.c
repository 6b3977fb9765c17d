/* Stands in for dlpack.c in a build without DLPack's header. */
#include <gpuarray/dlpack.h>

#include "base/error.h"

static void *refuse(void)
{
    return ga_fail_null(GA_ERR_UNSUPPORTED, "this build has no DLPack: install its header "
                                            "(libdlpack-dev) and configure with -Ddlpack=enabled");
}

struct DLManagedTensor *ga_to_dlpack(const ga_array *a)
{
    GA_ENTER();
    (void)a;
    return refuse();
}

ga_array *ga_from_dlpack(ga_queue *q, struct DLManagedTensor *tensor)
{
    GA_ENTER();
    (void)q;
    (void)tensor;
    return refuse();
}
