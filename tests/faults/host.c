/* The library's calls that take host memory, themselves or inside libc. Streams and folders are not
 * in the ledger, as one that leaks shows by its file descriptor. */
#define _GNU_SOURCE /* NOLINT: fopencookie, and fopen64, which fopen is to the linker */
#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "custom/module.h"
#include "injector.h"
#include "ledger.h"

static bool runs_out(const char *call)
{
    const bool fails = should_fail(HOST_MEMORY, call);
    if (fails)
        errno = ENOMEM;
    return fails;
}

#define ALLOCATOR(type, name, parameters, arguments, bytes)         \
    WRAP(name);                                                     \
    type wrapped_##name parameters                                  \
    {                                                               \
        type made = runs_out(#name) ? NULL : real_##name arguments; \
        ledger_add(made, bytes, #name);                             \
        return made;                                                \
    }

#define MAY_RUN_OUT(type, name, parameters, arguments, failure)     \
    WRAP(name);                                                     \
    type wrapped_##name parameters                                  \
    {                                                               \
        return runs_out(#name) ? (failure) : real_##name arguments; \
    }

// clang-format off
ALLOCATOR(void *, malloc, (size_t size), (size), size)
ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size), count * size)
ALLOCATOR(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
ALLOCATOR(char *, strdup, (const char *text), (text), strlen(text) + 1)

MAY_RUN_OUT(FILE *, fopen64, (const char *path, const char *mode), (path, mode), NULL)
MAY_RUN_OUT(FILE *, fopencookie, (void *cookie, const char *mode, cookie_io_functions_t calls),
            (cookie, mode, calls), NULL)
MAY_RUN_OUT(DIR *, fdopendir, (int folder), (folder), NULL)
MAY_RUN_OUT(char *, realpath, (const char *path, char *resolved), (path, resolved), NULL)
MAY_RUN_OUT(locale_t, newlocale, (int mask, const char *name, locale_t base), (mask, name, base),
            (locale_t)0)
MAY_RUN_OUT(int, pthread_create,
            (pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *data),
            (thread, attributes, run, data), EAGAIN)
// clang-format on

WRAP(posix_memalign);
int wrapped_posix_memalign(void **made, size_t alignment, size_t size)
{
    const int cause =
        runs_out("posix_memalign") ? ENOMEM : real_posix_memalign(made, alignment, size);
    if (cause == 0)
        ledger_add(*made, size, "posix_memalign");
    return cause;
}

WRAP(realloc);
void *wrapped_realloc(void *old, size_t size)
{
    if (runs_out("realloc"))
        return NULL;
    if (old)
        ledger_remove(old, "realloc");
    void *made = real_realloc(old, size);
    ledger_add(made ? made : old, size, "realloc");
    return made;
}

WRAP(free);
void wrapped_free(void *memory)
{
    if (memory)
        ledger_remove(memory, "free");
    real_free(memory);
}

/* ---- The cache of descriptions, which is the one that ga_module_get makes ---- */

static ga_cache *descriptions;
static _Thread_local bool is_getting_module;

WRAP(ga_module_get);
ga_status wrapped_ga_module_get(const ga_kernel_desc *desc, ga_module **module)
{
    is_getting_module = true;
    const ga_status status = real_ga_module_get(desc, module);
    is_getting_module = false;
    return status;
}

WRAP(ga_cache_new);
ga_cache *wrapped_ga_cache_new(size_t capacity, const ga_cache_values *values)
{
    ga_cache *made = real_ga_cache_new(capacity, values);
    if (made && is_getting_module) {
        descriptions = made;
        ledger_remove(made, "ga_cache_new");
    }
    return made;
}

void forget_descriptions(void)
{
    if (descriptions)
        ga_cache_clear(descriptions);
}
