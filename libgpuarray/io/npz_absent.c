/* Stands in for npz_load.c and npz_save.c in a build without libzip. */
#include <gpuarray/npy.h>

#include "base/error.h"

static ga_status refuse(void)
{
    return ga_fail(GA_ERR_UNSUPPORTED, "this build cannot read or write .npz archives: install "
                                       "libzip (libzip-dev) and configure with -Dnpz=enabled");
}

ga_array *ga_load_npz(ga_queue *q, const char *path, const char *name)
{
    GA_ENTER();
    (void)q, (void)path, (void)name;
    refuse();
    return NULL;
}

ga_status ga_save_npz(const char *path, const char *const *names, ga_args arrays, bool compressed)
{
    GA_ENTER();
    (void)path, (void)names, (void)arrays, (void)compressed;
    return refuse();
}
