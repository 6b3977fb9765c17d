/* As much of NVIDIA's driver as `gpuarray info` asks for. It has a platform unless
 * CUDA_VISIBLE_DEVICES is empty. */
#include <stdlib.h>
#include <string.h>

enum { PLATFORM_NOT_FOUND = -1001 };

static int get_platforms(unsigned room, void *platforms, unsigned *count)
{
    (void)room;
    (void)platforms;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *count = !visible || *visible;
    return *count ? 0 : PLATFORM_NOT_FOUND;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)get_platforms : NULL;
}
