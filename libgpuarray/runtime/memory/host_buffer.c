#include "runtime/memory/host_buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static void CL_CALLBACK free_pages(cl_mem buffer, void *pages)
{
    (void)buffer;
    free(pages);
}

/* Linux commonly gives huge pages only on request. They avoid most of the TLB misses of a pass over
 * a large array. */
static void *allocate_pages(size_t bytes)
{
    void *pages;
    if (posix_memalign(&pages, HUGE_PAGE_BYTES, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(pages, bytes, MADV_HUGEPAGE);
#endif
    return pages;
}

cl_mem ga_create_host_buffer(cl_context context, size_t bytes, cl_int *code)
{
    if (bytes < (size_t)2 * HUGE_PAGE_BYTES)
        return clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL,
                              code);

    void *pages = allocate_pages(bytes);
    *code = CL_OUT_OF_HOST_MEMORY;
    cl_mem buffer =
        pages ? clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, pages, code)
              : NULL;
    if (buffer)
        *code = clSetMemObjectDestructorCallback(buffer, free_pages, pages);
    if (*code == CL_SUCCESS)
        return buffer;
    if (buffer)
        clReleaseMemObject(buffer);
    free(pages);
    return NULL;
}
