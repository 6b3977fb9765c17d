/* Building a recorded kernel into the disk cache. */
#define _GNU_SOURCE /* memmem */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpuarray/cache.h>

#include "base/error.h"
#include "base/memory.h"
#include "dispatch/record.h"
#include "engine/guard.h"
#include "kernels/embedded.h"

/* The caller frees `*bytes`, after a failure too. */
static ga_status read_whole(int file, const char *path, char **bytes, size_t *size)
{
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0)
        return ga_fail_on_file("cannot read", path);
    if (!S_ISREG(facts.st_mode))
        return ga_fail(GA_ERR_IO, "\"%s\" is not a file", path);
    if (facts.st_size > GA_MAX_RECORD_BYTES)
        return ga_fail(GA_ERR_LIMIT, "\"%s\" is over %d bytes long", path, GA_MAX_RECORD_BYTES);
    *size = (size_t)facts.st_size;
    *bytes = ga_allocate(*size, 1);
    if (!*bytes)
        return GA_ERR_MEMORY;
    return ga_read_exactly(file, *bytes, *size) ? GA_OK : ga_fail_on_file("cannot read", path);
}

static bool holds(ga_bytes source, const char *text)
{
    return memmem(source.start, source.size, text, strlen(text));
}

/* A strict context cannot build the guard's test, so its pass goes into the cache with the FFT
 * kernels that need it. */
static ga_status guard_if_fft(ga_queue *queue, ga_bytes source)
{
    if (!holds(source, ga_cl_fft_butterflies))
        return GA_OK;
    return ga_guard_fft(queue, holds(source, "#define DOUBLE_POINTS 1\n") ? GA_C128 : GA_C64);
}

static ga_status build(ga_queue *queue, const char *path, ga_bytes record)
{
    ga_program_request request;
    ga_bytes source;
    ga_program *program;
    GA_TRY(ga_record_read(record, path, &request, &source));
    GA_TRY(ga_program_get(queue, &request, &program));
    ga_program_release(program);
    return guard_if_fft(queue, source);
}

ga_status ga_disk_cache_prebuild(ga_queue *q, const char *path)
{
    GA_ENTER();
    if (!q)
        return ga_fail_null_argument("q");
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "path is NULL");
    char *bytes = NULL;
    size_t size = 0;
    const int file = GA_UNINTERRUPTED(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    ga_status status = read_whole(file, path, &bytes, &size);
    if (file >= 0)
        close(file);
    if (status == GA_OK && bytes)
        status = build(q, path, (ga_bytes){bytes, size});
    free(bytes);
    return status == GA_OK ? ga_queue_finish(q) : status; /* PoCL's binaries are saved at a wait */
}
