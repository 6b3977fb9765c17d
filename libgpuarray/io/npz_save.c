/* Writes a .npz archive through libzip, which calls back for each member's bytes and to write its
 * own. It goes back to complete each member's header, so it needs a file that can seek. */
#include <gpuarray/npy.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "array/operand.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/replacement.h"
#include "base/text.h"
#include "io/save.h"

enum {
    DEFLATE_LEVEL = 6, /* zlib's default, and so NumPy's. libzip's own, 9, is much slower */
    FIRST_DOS_DATE = 1 << 5 | 1, /* 1 January 1980: equal arrays give equal archives */
};

typedef struct archive {
    const char *path;
    int descriptor;
    ga_status status; /* of a callback that failed */
} archive;

typedef struct member {
    archive *to;
    ga_npy_encoder encoder;
    ga_bytes unread; /* of the encoder's last piece */
} member;

/* What both kinds of callback answer alike. libzip learns only that one failed. */
static zip_int64_t answer(void *data, zip_source_cmd_t command)
{
    if (command != ZIP_SOURCE_ERROR)
        return 0;
    const int codes[2] = {ZIP_ER_WRITE, 0};
    memcpy(data, codes, sizeof codes);
    return sizeof codes;
}

static zip_int64_t answer_size(zip_stat_t *entry, int64_t size)
{
    zip_stat_init(entry);
    entry->size = (zip_uint64_t)size;
    entry->valid = ZIP_STAT_SIZE;
    return sizeof *entry;
}

static zip_int64_t read_member(member *from, void *data, size_t room)
{
    if (from->unread.size == 0)
        from->to->status = ga_npy_encoder_next(&from->encoder, &from->unread);
    if (from->to->status != GA_OK)
        return -1;
    const size_t size = room < from->unread.size ? room : from->unread.size;
    memcpy(data, from->unread.start, size);
    from->unread = (ga_bytes){(const char *)from->unread.start + size, from->unread.size - size};
    return (zip_int64_t)size;
}

static zip_int64_t serve_member(void *state, void *data, zip_uint64_t size,
                                zip_source_cmd_t command)
{
    member *from = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        return answer_size(data, from->encoder.size);
    case ZIP_SOURCE_READ:
        return read_member(from, data, size);
    case ZIP_SOURCE_CLOSE:
        ga_npy_encoder_end(&from->encoder);
        return 0;
    case ZIP_SOURCE_FREE:
        ga_npy_encoder_end(&from->encoder);
        free(from);
        return 0;
    default:
        return answer(data, command);
    }
}

static zip_int64_t checked(archive *to, int64_t result)
{
    if (result < 0 && to->status == GA_OK)
        to->status = ga_fail_on_file("cannot write", to->path);
    return result;
}

static zip_int64_t serve_archive(void *state, void *data, zip_uint64_t size,
                                 zip_source_cmd_t command)
{
    archive *to = state;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        return answer_size(data, 0);
    case ZIP_SOURCE_WRITE:
        return checked(to, ga_write_exactly(to->descriptor, (ga_bytes){data, size}) ? (int64_t)size
                                                                                    : -1);
    case ZIP_SOURCE_SEEK_WRITE:
        return checked(to, lseek(to->descriptor, seek->offset, seek->whence) < 0 ? -1 : 0);
    case ZIP_SOURCE_TELL_WRITE:
        return checked(to, lseek(to->descriptor, 0, SEEK_CUR));
    default:
        return answer(data, command);
    }
}

static ga_status fail_to_write(const archive *to, zip_error_t *error)
{
    if (to->status != GA_OK)
        return to->status;
    return ga_fail(zip_error_code_zip(error) == ZIP_ER_MEMORY ? GA_ERR_MEMORY : GA_ERR_IO,
                   "cannot write \"%s\": %s", to->path, zip_error_strerror(error));
}

static ga_status add_source(zip_t *zip, const archive *to, zip_source_t *source, const char *name,
                            bool compressed)
{
    char room[64];
    ga_text file_name = GA_TEXT_IN(room);
    ga_text_format(&file_name, "%s.npy", name);
    const ga_status named = file_name.status;
    const zip_int64_t index =
        named == GA_OK ? zip_file_add(zip, file_name.bytes, source, ZIP_FL_ENC_UTF_8) : -1;
    ga_text_free(&file_name);
    if (index < 0)
        zip_source_free(source);
    GA_TRY(named);

    const int code = index < 0 ? zip_error_code_zip(zip_get_error(zip)) : ZIP_ER_OK;
    if (code == ZIP_ER_EXISTS || code == ZIP_ER_INVAL)
        return ga_fail(GA_ERR_ARGUMENT, "the name \"%.256s\" is %s", name,
                       code == ZIP_ER_EXISTS ? "given twice" : "not UTF-8");
    if (index < 0 ||
        zip_set_file_compression(zip, (zip_uint64_t)index,
                                 compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                 compressed ? DEFLATE_LEVEL : 0) != 0 ||
        zip_file_set_dostime(zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) != 0)
        return fail_to_write(to, zip_get_error(zip));
    return GA_OK;
}

static ga_status add_member(zip_t *zip, archive *to, const char *name, const ga_operand *value,
                            bool compressed)
{
    if (strnlen(name, GA_MAX_NPZ_NAME + 1) > GA_MAX_NPZ_NAME)
        return ga_fail(GA_ERR_LIMIT, "a name is past the limit of %d bytes", GA_MAX_NPZ_NAME);
    member prepared = {.to = to};
    GA_TRY(ga_npy_encoder_begin(&prepared.encoder, value));
    member *added = ga_duplicate(&prepared, sizeof prepared);
    if (!added)
        return GA_ERR_MEMORY;
    zip_source_t *source = zip_source_function(zip, serve_member, added);
    if (source)
        return add_source(zip, to, source, name, compressed);
    free(added);
    return fail_to_write(to, zip_get_error(zip));
}

static ga_status open_archive(archive *to, zip_t **zip)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_function_create(serve_archive, to, &error);
    *zip = source ? zip_open_from_source(source, ZIP_TRUNCATE, &error) : NULL;
    const ga_status status = *zip ? GA_OK : fail_to_write(to, &error);
    if (!*zip)
        zip_source_free(source);
    zip_error_fini(&error);
    return status;
}

static ga_status write_archive(archive *to, const char *const *names, ga_args arrays,
                               bool compressed)
{
    zip_t *zip;
    GA_TRY(open_archive(to, &zip));
    ga_status status = GA_OK;
    for (int i = 0, unnamed = 0; i < arrays.n && status == GA_OK; i++) {
        char numbered[32];
        const char *name = names ? names[i] : NULL;
        if (!name)
            snprintf(numbered, sizeof numbered, "arr_%d", unnamed++);
        status = add_member(zip, to, name ? name : numbered, &arrays.v[i], compressed);
    }
    if (status == GA_OK && zip_close(zip) == 0)
        return GA_OK;
    if (status == GA_OK)
        status = fail_to_write(to, zip_get_error(zip));
    zip_discard(zip);
    return status;
}

static ga_status copy_out(ga_replacement *file, int spool)
{
    char bytes[BUFSIZ];
    ssize_t size = lseek(spool, 0, SEEK_SET);
    while (size >= 0 && (size = ga_read_up_to(spool, bytes, sizeof bytes)) > 0)
        GA_TRY(ga_replacement_write(file, bytes, (size_t)size));
    return size == 0 ? GA_OK : ga_fail_on_file("cannot write", file->path);
}

/* An open descriptor may be a pipe, or may append, so its archive is first written elsewhere. */
static ga_status write_through_spool(ga_replacement *file, const char *const *names, ga_args arrays,
                                     bool compressed)
{
    FILE *spool = tmpfile();
    if (!spool)
        return ga_fail_on_file("cannot make a temporary file for", file->path);
    archive to = {.path = file->path, .descriptor = fileno(spool)};
    ga_status status = write_archive(&to, names, arrays, compressed);
    if (status == GA_OK)
        status = copy_out(file, to.descriptor);
    fclose(spool);
    return status;
}

ga_status ga_save_npz(const char *path, const char *const *names, ga_args arrays, bool compressed)
{
    GA_ENTER();
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    if (arrays.n < 1 || !arrays.v)
        return ga_fail(GA_ERR_ARGUMENT, "an archive needs one array or more");
    for (int i = 0; i < arrays.n; i++) {
        char what[32];
        snprintf(what, sizeof what, "array %d", i);
        GA_TRY(ga_operand_check(&arrays.v[i], what));
    }
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, path));
    archive to = {.path = path, .descriptor = file.descriptor};
    return ga_replacement_end(&file, ga_replacement_has_draft(&file)
                                         ? write_archive(&to, names, arrays, compressed)
                                         : write_through_spool(&file, names, arrays, compressed));
}
