/* An entry is a file that holds a header, the binary and the whole key, and is named by the key's
 * hash. A driver may crash on a damaged binary, so all of it is checked here first. */
#include "dispatch/disk_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gpuarray/cache.h>

#include "base/cache_folder.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/integer.h"

enum { DEFAULT_MAX_BYTES = 512 << 20, HASH_DIGITS = 16, NAME_BYTES = 80 };

/* Measuring the folder takes time in proportion to its entries, so it is done at the first store,
 * and then only so many times while a cache's worth is stored. */
enum { MEASUREMENTS = 64 };

static const char folder_name[] = "kernels", suffix[] = ".kernel";

typedef struct header {
    char format[8];
    uint64_t binary_size, key_size, checksum;
} header;

static header header_for(ga_bytes key, ga_bytes binary)
{
    return (header){"gpuarr1", binary.size, key.size, ga_hash(0, binary.start, binary.size)};
}

static void name_entry(char name[NAME_BYTES], ga_bytes key)
{
    snprintf(name, NAME_BYTES, "%016" PRIx64 "%s", ga_hash(0, key.start, key.size), suffix);
}

/* Binaries are code that this process will run, so nobody else may be able to plant one. */
static bool is_private(int file)
{
    struct stat facts;
    return fstat(file, &facts) == 0 && (facts.st_uid == geteuid() || facts.st_uid == 0) &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH));
}

ga_disk_cache ga_disk_cache_open(void)
{
    char path[PATH_MAX];
    int folder = ga_find_cache_folder(folder_name, path) ? ga_open_folder(path) : -1;
    if (folder >= 0 && !is_private(folder)) {
        close(folder);
        folder = -1;
    }
    return (ga_disk_cache){.folder = folder, .max_bytes = DEFAULT_MAX_BYTES};
}

void ga_disk_cache_close(const ga_disk_cache *cache)
{
    if (cache->folder >= 0)
        close(cache->folder);
}

static void *read_entry(int file, int64_t max_bytes, ga_bytes key, size_t *size)
{
    struct stat facts;
    header found;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > max_bytes ||
        (size_t)facts.st_size <= sizeof found + key.size ||
        !ga_read_exactly(file, &found, sizeof found))
        return NULL;

    *size = (size_t)facts.st_size - sizeof found - key.size;
    char *body = malloc(*size + key.size);
    if (body && ga_read_exactly(file, body, *size + key.size)) {
        const header expected = header_for(key, (ga_bytes){body, *size});
        if (memcmp(&found, &expected, sizeof found) == 0 &&
            memcmp(body + *size, key.start, key.size) == 0)
            return body;
    }
    free(body);
    return NULL;
}

void *ga_disk_cache_load(const ga_disk_cache *cache, ga_bytes key, size_t *size)
{
    if (cache->folder < 0)
        return NULL;
    char name[NAME_BYTES];
    name_entry(name, key);
    const int file = GA_UNINTERRUPTED(
        openat(cache->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (file < 0)
        return NULL;
    void *binary = is_private(file) ? read_entry(file, cache->max_bytes, key, size) : NULL;
    if (binary)
        futimens(file, NULL); /* the time of the last change stands for that of the last use */
    close(file);
    return binary;
}

typedef struct entry {
    char name[NAME_BYTES];
    int64_t bytes;
    struct timespec used;
} entry;

typedef struct listing {
    entry *entries;
    size_t count, capacity;
    int64_t bytes;
    int failure; /* an errno, if entries are missing */
} listing;

/* An entry, or the draft of one, which a killed process may have left. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && strlen(name) < NAME_BYTES &&
           strncmp(name + HASH_DIGITS, suffix, strlen(suffix)) == 0;
}

static void add_entry(listing *list, const char *name, const struct stat *facts)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 64;
        entry *entries = realloc(list->entries, capacity * sizeof *entries);
        if (!entries) {
            list->failure = ENOMEM;
            return;
        }
        list->entries = entries;
        list->capacity = capacity;
    }
    entry *added = &list->entries[list->count++];
    *added = (entry){.bytes = facts->st_size, .used = facts->st_mtim};
    memcpy(added->name, name, strlen(name));
    list->bytes += added->bytes;
}

static listing list_entries(int folder)
{
    listing list = {0};
    const int own = GA_UNINTERRUPTED(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream) {
        list.failure = errno;
        if (own >= 0)
            close(own);
        return list;
    }
    for (const struct dirent *file; (file = readdir(stream));) {
        struct stat facts;
        if (is_ours(file->d_name) && fstatat(own, file->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0)
            add_entry(&list, file->d_name, &facts);
    }
    closedir(stream);
    return list;
}

static int compare_use(const void *left, const void *right)
{
    const struct timespec a = ((const entry *)left)->used;
    const struct timespec b = ((const entry *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static void evict(const ga_disk_cache *cache)
{
    listing list = list_entries(cache->folder);
    if (!list.entries)
        return;
    if (list.bytes > cache->max_bytes)
        qsort(list.entries, list.count, sizeof *list.entries, compare_use);
    for (size_t i = 0; i < list.count && list.bytes > cache->max_bytes; i++) {
        unlinkat(cache->folder, list.entries[i].name, 0);
        list.bytes -= list.entries[i].bytes;
    }
    free(list.entries);
}

/* A write past this limit would raise SIGXFSZ, which ends the process. */
static bool is_allowed_size(int64_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)bytes <= limit.rlim_cur;
}

void ga_disk_cache_store(ga_disk_cache *cache, ga_bytes key, ga_bytes binary)
{
    const int64_t bytes = (int64_t)(sizeof(header) + binary.size + key.size);
    if (cache->folder < 0 || bytes > cache->max_bytes || !is_allowed_size(bytes))
        return;
    char name[NAME_BYTES];
    name_entry(name, key);
    const header head = header_for(key, binary);
    const ga_bytes pieces[] = {{&head, sizeof head}, binary, key};
    if (ga_publish_file(cache->folder, name, pieces, GA_LENGTH(pieces)) &&
        atomic_fetch_sub(&cache->credit, bytes) < bytes) {
        cache->credit = cache->max_bytes / MEASUREMENTS;
        evict(cache);
    }
}

/* Opens the folder if it exists, and else gives -1. */
static ga_status visit(ga_disk_cache_info *info, int *folder)
{
    _Static_assert(sizeof info->folder >= PATH_MAX, "room for any path");
    *info = (ga_disk_cache_info){.max_bytes = DEFAULT_MAX_BYTES};
    *folder = -1;
    GA_TRY(ga_check_cache_folder());
    if (!ga_find_cache_folder(folder_name, info->folder)) {
        info->folder[0] = '\0';
        info->state = GA_DISK_CACHE_OFF;
        return GA_OK;
    }
    *folder = GA_UNINTERRUPTED(open(info->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (*folder < 0)
        return errno == ENOENT ? GA_OK
                               : ga_fail_on_file("cannot read the kernel cache", info->folder);
    info->state = is_private(*folder) ? GA_DISK_CACHE_ON : GA_DISK_CACHE_UNTRUSTED;
    return GA_OK;
}

static ga_status check_whole(const listing *list, const char *folder)
{
    errno = list->failure;
    return list->failure ? ga_fail_on_file("cannot read the kernel cache", folder) : GA_OK;
}

ga_status ga_disk_cache_inspect(ga_disk_cache_info *info)
{
    GA_ENTER();
    if (!info)
        return ga_fail(GA_ERR_ARGUMENT, "info is NULL");
    int folder;
    GA_TRY(visit(info, &folder));
    if (folder < 0)
        return GA_OK;
    const listing list = list_entries(folder);
    info->kernels = (int64_t)list.count;
    info->bytes = list.bytes;
    free(list.entries);
    close(folder);
    return check_whole(&list, info->folder);
}

ga_status ga_disk_cache_clear(void)
{
    GA_ENTER();
    ga_disk_cache_info info;
    int folder;
    GA_TRY(visit(&info, &folder));
    if (folder < 0)
        return GA_OK;
    const listing list = list_entries(folder);
    ga_status status = check_whole(&list, info.folder);
    for (size_t i = 0; i < list.count && status == GA_OK; i++) {
        if (unlinkat(folder, list.entries[i].name, 0) != 0 && errno != ENOENT)
            status = ga_fail_on_file("cannot clear the kernel cache", info.folder);
    }
    free(list.entries);
    close(folder);
    return status;
}
