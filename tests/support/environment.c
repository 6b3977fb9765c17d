#include <stdlib.h>

/* Tests stay out of the user's own cache, and each profits from what the others have built. */
__attribute__((constructor)) static void share_one_kernel_cache(void)
{
    setenv("GPUARRAY_CACHE_DIR", TEST_KERNEL_CACHE, 0);
}
