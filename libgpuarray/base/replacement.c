#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"

static ga_status check_length(const ga_replacement *file, int length)
{
    if (length >= 0 && length < PATH_MAX)
        return GA_OK;
    errno = ENAMETOOLONG;
    return ga_fail_on_file("cannot write", file->path);
}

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

static ga_status name_draft(ga_replacement *file)
{
    const char *slash = strrchr(file->target, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->target) : 0;
    return check_length(file, snprintf(file->draft, PATH_MAX, "%.*sgpuarray-%s.tmp", folder_length,
                                       file->target, ga_new_draft_tag().text));
}

/* Only root can give a file away, and some file systems have no owners or modes. */
static void inherit(int draft, const struct stat *old)
{
    const bool same_group =
        fchown(draft, old->st_uid, old->st_gid) == 0 || fchown(draft, (uid_t)-1, old->st_gid) == 0;
    fchmod(draft, old->st_mode & (S_IRWXU | (same_group ? S_IRWXG : 0) | S_IRWXO));
}

ga_status ga_replacement_begin(ga_replacement *file, const char *path)
{
    struct stat old;
    file->path = path;
    GA_TRY(find_target(file, &old));
    GA_TRY(name_draft(file));
    const int draft =
        open(file->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old.st_mode ? 0600 : 0666);
    if (draft < 0)
        return ga_fail_on_file("cannot make a file beside", path);
    if (old.st_mode)
        inherit(draft, &old);
    file->stream = fdopen(draft, "wb");
    if (file->stream)
        return GA_OK;

    const ga_status status = ga_fail_on_file("cannot write", path);
    close(draft);
    unlink(file->draft);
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
    /* Without the sync, a power cut could find the rename on the disk and the bytes not. */
    if (status == GA_OK && (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0))
        status = ga_fail_on_file("cannot write", file->path);
    if (fclose(file->stream) != 0 && status == GA_OK)
        status = ga_fail_on_file("cannot write", file->path);
    if (status == GA_OK && rename(file->draft, file->target) != 0)
        status = ga_fail_on_file("cannot replace", file->path);
    if (status != GA_OK)
        unlink(file->draft);
    return status;
}
