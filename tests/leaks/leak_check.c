/* Preloaded into every process of a sanitized run. When one of the project's own programs exits, it
 * aborts if memory has leaked or an OpenCL object is still held. A program that means to leave
 * things behind sets GPUARRAY_TEST_LEAKS.
 *
 * LeakSanitizer alone cannot tell of the objects: they are the driver's memory, whose leaks must be
 * suppressed. So each reference that a program takes is matched here by a record of our own. Those
 * that are left at exit are let go, and the sanitizer then prints where each reference was taken.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <CL/cl.h>
#include <criterion/abort.h>
#include <sanitizer/lsan_interface.h>

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum { BUCKETS = 4093 };

typedef struct reference {
    uintptr_t object;
    struct reference *next;
} reference;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static reference *held[BUCKETS];
static pid_t owner;

static void *take(void *object)
{
    reference *taken = object ? malloc(sizeof *taken) : NULL;
    if (!taken)
        return object;
    pthread_mutex_lock(&lock);
    reference **bucket = &held[(uintptr_t)object % BUCKETS];
    *taken = (reference){(uintptr_t)object, *bucket};
    *bucket = taken;
    pthread_mutex_unlock(&lock);
    return object;
}

/* An object may have come from a call that is not watched, such as an extension's. */
static void drop(void *object)
{
    pthread_mutex_lock(&lock);
    reference **link = &held[(uintptr_t)object % BUCKETS];
    while (*link && (*link)->object != (uintptr_t)object)
        link = &(*link)->next;
    reference *dropped = *link;
    if (dropped)
        *link = dropped->next;
    pthread_mutex_unlock(&lock);
    free(dropped);
}

/* ---- The report ---- */

static void check(int status, void *unused)
{
    (void)status, (void)unused;
    if (getpid() != owner || getenv("GPUARRAY_TEST_LEAKS"))
        return;
    pthread_mutex_lock(&lock);
    memset((void *)held, 0, sizeof held);
    pthread_mutex_unlock(&lock);
    __lsan_do_leak_check();
}

/* Python, shells and compilers leak by design. Unlike atexit's, this handler outlasts the
 * destructors of every library. */
__attribute__((constructor)) static void check_own_programs_at_exit(void)
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program) ||
        strncmp(program, BUILD_ROOT, strlen(BUILD_ROOT)) != 0)
        return;
    owner = getpid();
    on_exit(check, NULL);
}

/* A test that is skipped does not reach its own clean-up, nor its fixture's. */
void criterion_skip_test(const char *format, ...)
{
    char reason[256];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    owner = 0;
    NEXT(criterion_skip_test)("%s", reason);
    abort();
}

/* ---- The calls that give and take references ---- */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#define COUNTED(Kind, type)                               \
    cl_int clRetain##Kind(type object)                    \
    {                                                     \
        const cl_int code = NEXT(clRetain##Kind)(object); \
        take(code == CL_SUCCESS ? object : NULL);         \
        return code;                                      \
    }                                                     \
    cl_int clRelease##Kind(type object)                   \
    {                                                     \
        drop(object);                                     \
        return NEXT(clRelease##Kind)(object);             \
    }

COUNTED(Context, cl_context)
COUNTED(CommandQueue, cl_command_queue)
COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program)
COUNTED(Kernel, cl_kernel)
COUNTED(Event, cl_event)

/* Parameters are named by their place, from `a`. */
#define CREATES(type, name, parameters, ...)  \
    type name parameters                      \
    {                                         \
        return take(NEXT(name)(__VA_ARGS__)); \
    }

CREATES(cl_context, clCreateContext,
        (const cl_context_properties *a, cl_uint b, const cl_device_id *c,
         void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *f),
        a, b, c, d, e, f)
CREATES(cl_command_queue, clCreateCommandQueue,
        (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int *d), a, b, c, d)
CREATES(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), a, b,
        c, d, e)
CREATES(cl_mem, clCreateSubBuffer,
        (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d, cl_int *e), a, b, c, d,
        e)
CREATES(cl_program, clCreateProgramWithSource,
        (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e), a, b, c, d, e)
CREATES(cl_program, clCreateProgramWithBinary,
        (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e,
         cl_int *f, cl_int *g),
        a, b, c, d, e, f, g)
CREATES(cl_kernel, clCreateKernel, (cl_program a, const char *b, cl_int *c), a, b, c)
CREATES(cl_event, clCreateUserEvent, (cl_context a, cl_int *b), a, b)

#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define ENQUEUES(name, parameters, ...)                                   \
    cl_int name parameters                                                \
    {                                                                     \
        const cl_int code = NEXT(name)(__VA_ARGS__, count, waits, event); \
        take(code == CL_SUCCESS && event ? *event : NULL);                \
        return code;                                                      \
    }

ENQUEUES(clEnqueueMarkerWithWaitList, (cl_command_queue a, WAITS), a)
ENQUEUES(clEnqueueBarrierWithWaitList, (cl_command_queue a, WAITS), a)
ENQUEUES(clEnqueueUnmapMemObject, (cl_command_queue a, cl_mem b, void *c, WAITS), a, b, c)
ENQUEUES(clEnqueueMigrateMemObjects,
         (cl_command_queue a, cl_uint b, const cl_mem *c, cl_mem_migration_flags d, WAITS), a, b, c,
         d)
ENQUEUES(clEnqueueReadBuffer,
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, WAITS), a, b, c, d,
         e, f)
ENQUEUES(clEnqueueWriteBuffer,
         (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, const void *f, WAITS), a, b,
         c, d, e, f)
ENQUEUES(clEnqueueCopyBuffer,
         (cl_command_queue a, cl_mem b, cl_mem c, size_t d, size_t e, size_t f, WAITS), a, b, c, d,
         e, f)
ENQUEUES(clEnqueueFillBuffer,
         (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, size_t f, WAITS), a, b,
         c, d, e, f)
ENQUEUES(clEnqueueNDRangeKernel,
         (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e,
          const size_t *f, WAITS),
         a, b, c, d, e, f)

void *clEnqueueMapBuffer(cl_command_queue a, cl_mem b, cl_bool c, cl_map_flags d, size_t e,
                         size_t f, WAITS, cl_int *code)
{
    void *mapped = NEXT(clEnqueueMapBuffer)(a, b, c, d, e, f, count, waits, event, code);
    take(mapped && event ? *event : NULL);
    return mapped;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
