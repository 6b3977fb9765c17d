/* The files of the kernel cache: entries and records. The input is tried as it is, and with its
 * checksum put right. A file is accepted only if it is just what writing its contents gives. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "dispatch/disk_cache.h"
#include "dispatch/record.h"
#include "fuzz.h"

enum { ENTRY_CHECKSUM_AT = 24, ENTRY_HEADER_BYTES = 32, NAME_BYTES = 128 };

static const ga_bytes key = {"key", 3};
static char folder_path[4096];

static void remove_folder(void)
{
    rmdir(folder_path);
}

/* It is empty between inputs. */
static int scratch_folder(void)
{
    static int folder = -1;
    if (folder < 0) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder_path, sizeof folder_path, "%s/gpuarray-XXXXXX", parent ? parent : "/tmp");
        require(mkdtemp(folder_path) && atexit(remove_folder) == 0);
        folder = ga_open_folder(folder_path);
    }
    return folder;
}

/* Requires that the file has just these contents, and deletes it. */
static void take_file(const char *name, ga_bytes expected)
{
    const int file = openat(scratch_folder(), name, O_RDONLY);
    char *found = malloc(expected.size + 1);
    require(found && read(file, found, expected.size + 1) == (ssize_t)expected.size);
    require(memcmp(found, expected.start, expected.size) == 0);
    free(found);
    close(file);
    unlinkat(scratch_folder(), name, 0);
}

static void check_entry(ga_bytes entry)
{
    ga_disk_cache cache = {.folder = scratch_folder(), .max_bytes = 4000};
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%016" PRIx64 ".kernel", ga_hash(0, key.start, key.size));
    require(ga_publish_file(cache.folder, name, &entry, 1));
    size_t size;
    void *binary = ga_disk_cache_load(&cache, key, &size);
    take_file(name, entry);
    if (binary) {
        ga_disk_cache_store(&cache, key, (ga_bytes){binary, size});
        take_file(name, entry);
    }
    free(binary);
}

static void check_record(ga_bytes record)
{
    ga_program_request request;
    ga_bytes source;
    if (!succeeded(ga_record_read(record, "x.record", &request, &source)))
        return;
    require(succeeded(ga_record_write(scratch_folder(), &request)));
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.64s-%016" PRIx64 GA_RECORD_SUFFIX, request.entry,
             ga_hash(0, record.start, record.size - sizeof(uint64_t)));
    take_file(name, record);
}

static void check_as_end_of_record(ga_bytes end)
{
    ga_text record = {0};
    ga_text_format(&record, "gpuarray record 1%c%s%c", 0, ga_version(), 0);
    ga_text_append(&record, end.start, end.size);
    const uint64_t checksum = ga_hash(0, record.bytes, record.length);
    ga_text_append(&record, &checksum, sizeof checksum);
    check_record((ga_bytes){record.bytes, record.length});
    ga_text_free(&record);
}

void fuzz(char *bytes, size_t size)
{
    const ga_bytes file = {bytes, size};
    check_record(file);
    check_as_end_of_record(file);
    check_entry(file);
    if (size >= ENTRY_HEADER_BYTES + key.size) {
        const uint64_t checksum =
            ga_hash(0, bytes + ENTRY_HEADER_BYTES, size - ENTRY_HEADER_BYTES - key.size);
        memcpy(bytes + ENTRY_CHECKSUM_AT, &checksum, sizeof checksum);
        check_entry(file);
    }
}
