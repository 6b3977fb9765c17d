#define _GNU_SOURCE /* fopencookie */
#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"
#include "base/permissions.h"

enum { MAX_LINKS = 40 }; /* in a row, as in Linux */

static ga_status check_length(const ga_replacement *file, int length)
{
    if (length >= 0 && length < PATH_MAX)
        return GA_OK;
    errno = ENAMETOOLONG;
    return ga_fail_on_file("cannot write", file->path);
}

/* The length of a path up to its last name. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* ---- Paths that name descriptors ---- */

/* Gives N if the path is /proc/self/fd/N by any route to that folder, and else -1. */
static ga_status descriptor_named(const ga_replacement *file, const char *path, int *descriptor)
{
    const char *name = path + folder_length(path);
    *descriptor = -1;
    if (!*name || strlen(name) > 9 || name[strspn(name, "0123456789")])
        return GA_OK;
    char given[PATH_MAX], folder[PATH_MAX], own[PATH_MAX];
    snprintf(given, sizeof given, "%.*s.", folder_length(path), path);
    const char *const tables[] = {"/proc/self/fd", "/proc/thread-self/fd"};
    for (int i = 0; i < GA_LENGTH(tables); i++) {
        if (!realpath(given, folder) || !realpath(tables[i], own))
            return errno == ENOMEM ? ga_fail_on_file("cannot write", file->path) : GA_OK;
        if (strcmp(folder, own) == 0)
            *descriptor = (int)strtol(name, NULL, 10);
    }
    return GA_OK;
}

/* Links are followed one at a time, as the last one would lead past the descriptor to its file. */
static ga_status find_descriptor(ga_replacement *file, int *descriptor)
{
    char *path = file->target, link[PATH_MAX];
    GA_TRY(check_length(file, snprintf(path, PATH_MAX, "%s", file->path)));
    for (int links = 0;; links++) {
        GA_TRY(descriptor_named(file, path, descriptor));
        const ssize_t length = readlink(path, link, sizeof link);
        if (*descriptor >= 0 || length <= 0 || links == MAX_LINKS)
            return GA_OK;
        const int kept = *link == '/' ? 0 : folder_length(path);
        GA_TRY(check_length(file, kept + snprintf(path + kept, (size_t)(PATH_MAX - kept), "%.*s",
                                                  (int)length, link)));
    }
}

/* What the program has printed comes first. */
static ga_status share_descriptor(ga_replacement *file, int descriptor)
{
    if (descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO)
        fflush(descriptor == STDOUT_FILENO ? stdout : stderr);
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (file->descriptor < 0)
        return ga_fail_on_file("cannot write", file->path);
    if ((fcntl(file->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return ga_fail(GA_ERR_IO, "cannot write \"%s\": it is open for reading only", file->path);
    return GA_OK;
}

/* ---- Drafts ---- */

/* A rename would also replace a device, a pipe or a write-protected file, so these are refused.
 * `old->st_mode` is 0 if there is no file yet. */
static ga_status find_target(ga_replacement *file, struct stat *old)
{
    if (lstat(file->path, old) != 0) {
        if (errno != ENOENT || !*file->path)
            return ga_fail_on_file("cannot write", file->path);
        old->st_mode = 0;
        return check_length(file, snprintf(file->target, PATH_MAX, "%s", file->path));
    }
    if (stat(file->path, old) != 0)
        return ga_fail_on_file("cannot follow the link", file->path);
    if (!S_ISREG(old->st_mode))
        return ga_fail(GA_ERR_IO, "cannot replace \"%s\": it is not a regular file", file->path);
    if (!realpath(file->path, file->target) ||
        faccessat(AT_FDCWD, file->target, W_OK, AT_EACCESS) != 0)
        return ga_fail_on_file("cannot write", file->path);
    return GA_OK;
}

static ga_status make_draft(ga_replacement *file)
{
    struct stat old;
    GA_TRY(find_target(file, &old));
    GA_TRY(check_length(file, snprintf(file->draft, PATH_MAX, "%.*sgpuarray-%s.tmp",
                                       folder_length(file->target), file->target,
                                       ga_new_draft_tag().text)));
    file->descriptor = GA_UNINTERRUPTED(
        open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old.st_mode ? 0600 : 0666));
    if (file->descriptor < 0)
        return ga_fail_on_file("cannot make a file beside", file->path);
    return old.st_mode ? ga_inherit_permissions(file->descriptor, file->target, &old) : GA_OK;
}

/* Until then, a power cut could undo the rename. A folder that the user may not read cannot be
 * synced, nor can those of some file systems. */
static ga_status sync_folder(const ga_replacement *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s.", folder_length(file->target), file->target);
    const int folder = GA_UNINTERRUPTED(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const bool synced = folder >= 0 && GA_UNINTERRUPTED(fsync(folder)) == 0;
    const ga_status status =
        synced || errno == EACCES || errno == EINVAL || errno == ENOTSUP
            ? GA_OK
            : ga_fail_on_file("cannot sync the folder after replacing", file->path);
    if (folder >= 0)
        close(folder);
    return status;
}

/* ---- Either ---- */

/* A stream of fdopen would drop its buffer when a signal interrupts a write. */
static ssize_t write_for_stream(void *descriptor, const char *bytes, size_t size)
{
    return ga_write_exactly((int)(intptr_t)descriptor, (ga_bytes){bytes, size}) ? (ssize_t)size : 0;
}

static ga_status open_stream(ga_replacement *file)
{
    int named;
    GA_TRY(find_descriptor(file, &named));
    GA_TRY(named >= 0 ? share_descriptor(file, named) : make_draft(file));
    file->stream = fopencookie((void *)(intptr_t)file->descriptor, "w",
                               (cookie_io_functions_t){.write = write_for_stream});
    return file->stream ? GA_OK : ga_fail_on_file("cannot write", file->path);
}

ga_status ga_replacement_begin(ga_replacement *file, const char *path)
{
    *file = (ga_replacement){.path = path, .descriptor = -1};
    const ga_status status = open_stream(file);
    if (status != GA_OK && file->descriptor >= 0) {
        close(file->descriptor);
        if (ga_replacement_has_draft(file))
            unlink(file->draft);
    }
    return status;
}

ga_status ga_replacement_write(ga_replacement *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file->stream) == size
               ? GA_OK
               : ga_fail_on_file("cannot write", file->path);
}

ga_status ga_replacement_end(ga_replacement *file, ga_status status)
{
    const bool has_draft = ga_replacement_has_draft(file);
    if (fclose(file->stream) != 0 && status == GA_OK)
        status = ga_fail_on_file("cannot write", file->path);

    /* Without the sync, a power cut could find the rename on the disk and the bytes not. */
    if (status == GA_OK && has_draft && GA_UNINTERRUPTED(fsync(file->descriptor)) != 0)
        status = ga_fail_on_file("cannot write", file->path);
    if (close(file->descriptor) != 0 && errno != EINTR && status == GA_OK)
        status = ga_fail_on_file("cannot write", file->path);
    if (!has_draft)
        return status;

    if (status == GA_OK && rename(file->draft, file->target) != 0)
        status = ga_fail_on_file("cannot replace", file->path);
    if (status == GA_OK)
        return sync_folder(file);
    unlink(file->draft);
    return status;
}
