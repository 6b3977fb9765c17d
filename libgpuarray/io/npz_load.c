/* Reads one member of a .npz archive through libzip. */
#include <gpuarray/scope.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"
#include "base/text.h"
#include "io/load.h"

enum {
    MOST_DEFLATED = 1032, /* the bytes that one byte of a deflate stream can stand for */
    LISTED_BYTES = 2048,  /* of the members' names in a message */
};

typedef struct archive {
    const char *path;
    zip_t *zip;
    uint64_t file_bytes;
} archive;

static ga_status fail_to_read(const char *path, zip_error_t *error)
{
    const int code = zip_error_code_zip(error);
    const bool by_system = zip_error_system_type(error) == ZIP_ET_SYS;
    const ga_status status = code == ZIP_ER_MEMORY ? GA_ERR_MEMORY
                             : by_system           ? GA_ERR_IO
                                                   : GA_ERR_FORMAT;
    return ga_fail(status, "cannot read \"%s\": %s", path, zip_error_strerror(error));
}

/* On success the archive owns the descriptor. */
static ga_status open_on(archive *opened, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return ga_fail_on_file("cannot read", opened->path);
    if (!S_ISREG(status.st_mode))
        return ga_fail(GA_ERR_IO,
                       "cannot read \"%s\": an archive's index is at its end, so it must be a "
                       "regular file",
                       opened->path);
    opened->file_bytes = (uint64_t)status.st_size;

    char opening[6] = "";
    if (pread(descriptor, opening, sizeof opening, 0) < 0)
        return ga_fail_on_file("cannot read", opened->path);
    if (memcmp(opening, "\x93NUMPY", sizeof opening) == 0)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" is a .npy file, which ga_load reads", opened->path);

    int code;
    if ((opened->zip = zip_fdopen(descriptor, 0, &code)))
        return GA_OK;
    if (code == ZIP_ER_NOZIP)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" is not a .npz archive, or is cut short",
                       opened->path);
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const ga_status failure = fail_to_read(opened->path, &error);
    zip_error_fini(&error);
    return failure;
}

static ga_status open_archive(archive *opened, const char *path)
{
    *opened = (archive){.path = path};
    const int descriptor = GA_UNINTERRUPTED(open(path, O_RDONLY | O_CLOEXEC));
    if (descriptor < 0)
        return ga_fail_on_file("cannot open", path);
    const ga_status status = open_on(opened, descriptor);
    if (status != GA_OK)
        close(descriptor);
    return status;
}

/* ---- Choosing the member ---- */

/* NULL for an entry that holds no array: a folder, or what macOS adds when it zips files. */
static const char *member_name(const archive *from, int64_t index)
{
    const char *name = zip_get_name(from->zip, (zip_uint64_t)index, 0);
    const bool is_folder = name && *name && name[strlen(name) - 1] == '/';
    return !name || is_folder || strncmp(name, "__MACOSX/", 9) == 0 ? NULL : name;
}

/* NumPy's name for a member leaves out its ".npy". */
static int stem_length(const char *name)
{
    const size_t length = strlen(name);
    return (int)(length >= 4 && strcmp(name + length - 4, ".npy") == 0 ? length - 4 : length);
}

static ga_status fail_with_members(const archive *from, const char *wanted, int64_t members)
{
    char room[2 * LISTED_BYTES];
    ga_text list = GA_TEXT_IN(room);
    int64_t listed = 0;
    for (int64_t i = 0; listed < members && list.length < LISTED_BYTES; i++) {
        const char *name = member_name(from, i);
        if (name)
            ga_text_format(&list, "%s\"%.*s\"", listed++ ? ", " : "",
                           (int)ga_lesser(stem_length(name), LISTED_BYTES / 2), name);
    }
    if (listed < members)
        ga_text_format(&list, " and %" PRId64 " more", members - listed);

    if (members == 0)
        return ga_fail(GA_ERR_ARGUMENT, "\"%s\" has no members", from->path);
    if (!wanted)
        return ga_fail(GA_ERR_ARGUMENT, "\"%s\" has %" PRId64 " members, so name one: %s",
                       from->path, members, room);
    return ga_fail(GA_ERR_ARGUMENT, "\"%s\" has no member \"%.256s\"; it has %s", from->path,
                   wanted, room);
}

/* As in NumPy, a name may have its ".npy", and the last of equal names wins. */
static ga_status find_member(const archive *from, const char *wanted, int64_t *index)
{
    int64_t members = 0, by_stem = -1, by_whole_name = -1;
    for (int64_t i = 0; i < zip_get_num_entries(from->zip, 0); i++) {
        const char *name = member_name(from, i);
        if (!name)
            continue;
        members++;
        const size_t stem = (size_t)stem_length(name);
        if (!wanted || (strncmp(name, wanted, stem) == 0 && !wanted[stem]))
            by_stem = i;
        else if (strcmp(name, wanted) == 0)
            by_whole_name = i;
    }
    *index = by_stem >= 0 ? by_stem : by_whole_name;
    return *index >= 0 && (wanted || members == 1) ? GA_OK
                                                   : fail_with_members(from, wanted, members);
}

/* ---- Reading it ---- */

static ga_status read_member(const ga_npy_source *file, void *bytes, size_t wanted, size_t *size)
{
    for (*size = 0; *size < wanted;) {
        const zip_int64_t count = zip_fread(file->member, (char *)bytes + *size, wanted - *size);
        if (count < 0)
            return fail_to_read(file->path, zip_file_get_error(file->member));
        if (count == 0)
            break;
        *size += (size_t)count;
    }
    return GA_OK;
}

static ga_status fail_too_long(const ga_npy_source *file)
{
    return ga_fail(GA_ERR_FORMAT,
                   "\"%s\" holds more than the %" PRId64 " bytes of elements that its header gives",
                   file->path, file->bytes);
}

/* Compares the index with the header and the archive's size, so that a small damaged file cannot
 * cause a large allocation. */
static ga_status check_sizes(const archive *from, const zip_stat_t *entry,
                             const ga_npy_source *file)
{
    const uint64_t expected = (uint64_t)(file->first_byte + file->bytes);
    if (entry->size > expected)
        return fail_too_long(file);
    if (entry->size < expected)
        return ga_npy_fail_cut_short(file, ga_larger((int64_t)entry->size - file->first_byte, 0));
    const uint64_t least = entry->comp_method == ZIP_CM_STORE     ? expected
                           : entry->comp_method == ZIP_CM_DEFLATE ? expected / MOST_DEFLATED
                                                                  : 0;
    if (entry->comp_size < least || entry->comp_size > from->file_bytes)
        return ga_fail(GA_ERR_FORMAT,
                       "\"%s\" is damaged: the archive cannot hold its %" PRIu64 " bytes",
                       file->path, expected);
    return GA_OK;
}

/* The index may understate a member's size. Reaching the end also makes libzip test the CRC. */
static ga_status check_end(const ga_npy_source *file)
{
    char extra;
    size_t size;
    GA_TRY(read_member(file, &extra, 1, &size));
    return size == 0 ? GA_OK : fail_too_long(file);
}

static ga_array *load_member(ga_queue *queue, const archive *from, int64_t index)
{
    const char *name = member_name(from, index);
    char path[GA_MESSAGE_BYTES / 2];
    snprintf(path, sizeof path, "%s:%.*s", from->path, stem_length(name), name);
    zip_stat_t entry;
    ga_npy_source file = {.path = path, .read = read_member};
    if (zip_stat_index(from->zip, (zip_uint64_t)index, 0, &entry) != 0 ||
        !(file.member = zip_fopen_index(from->zip, (zip_uint64_t)index, 0))) {
        fail_to_read(path, zip_get_error(from->zip));
        return NULL;
    }
    ga_array *a = NULL;
    if (ga_npy_read_header(&file) == GA_OK && check_sizes(from, &entry, &file) == GA_OK)
        a = ga_npy_upload(queue, &file);
    if (a && check_end(&file) != GA_OK) {
        ga_free(a);
        a = NULL;
    }
    zip_fclose(file.member);
    return a;
}

ga_array *ga_load_npz(ga_queue *q, const char *path, const char *name)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("q");
        return NULL;
    }
    if (!path)
        return ga_fail_null(GA_ERR_ARGUMENT, "the path is NULL");
    archive from;
    if (open_archive(&from, path) != GA_OK)
        return NULL;
    int64_t index;
    ga_array *a = find_member(&from, name, &index) == GA_OK ? load_member(q, &from, index) : NULL;
    zip_discard(from.zip);
    return a;
}
