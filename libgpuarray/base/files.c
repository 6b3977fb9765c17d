#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"

ga_status ga_fail_on_file(const char *complaint, const char *path)
{
    const ga_status status = ga_status_of_errno(errno);
    char cause[128] = "";
    strerror_r(errno, cause, sizeof cause);
    return ga_fail(status, "%s \"%s\": %s", complaint, path, cause);
}

int ga_open_folder(const char *path)
{
    char prefix[PATH_MAX];
    const size_t length = strlen(path);
    for (size_t end = 1; end <= length && end < sizeof prefix; end++) {
        if (path[end] == '/' || path[end] == '\0') {
            memcpy(prefix, path, end);
            prefix[end] = '\0';
            mkdir(prefix, S_IRWXU);
        }
    }
    return GA_UNINTERRUPTED(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

ssize_t ga_read_up_to(int file, void *bytes, size_t size)
{
    size_t done = 0;
    for (ssize_t count = 1; count > 0 && done < size; done += (size_t)count)
        if ((count = GA_UNINTERRUPTED(read(file, (char *)bytes + done, size - done))) < 0)
            return -1;
    return (ssize_t)done;
}

bool ga_read_exactly(int file, void *bytes, size_t size)
{
    return ga_read_up_to(file, bytes, size) == (ssize_t)size;
}

/* For a descriptor that its owner has set not to block. */
static bool await_room(int file)
{
    struct pollfd wanted = {file, POLLOUT, 0};
    return GA_UNINTERRUPTED(poll(&wanted, 1, -1)) > 0;
}

bool ga_write_exactly(int file, ga_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count =
            GA_UNINTERRUPTED(write(file, (const char *)bytes.start + done, bytes.size - done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EAGAIN || !await_room(file))
            return false;
    }
    return true;
}

/* Containers that share a folder may share a process id too, hence the time. */
ga_draft_tag ga_new_draft_tag(void)
{
    static atomic_uint drafts;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    ga_draft_tag tag;
    snprintf(tag.text, sizeof tag.text, "%ld-%ld-%u", (long)getpid(), now.tv_nsec, ++drafts);
    return tag;
}

bool ga_publish_file(int folder, const char *name, const ga_bytes *pieces, int count)
{
    char draft[NAME_MAX + 1];
    snprintf(draft, sizeof draft, "%.200s.%s", name, ga_new_draft_tag().text);

    const int file = GA_UNINTERRUPTED(
        openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (file < 0)
        return false;
    bool whole = true;
    for (int i = 0; i < count && whole; i++)
        whole = ga_write_exactly(file, pieces[i]);
    if (close(file) == 0 && whole && renameat(folder, draft, folder, name) == 0)
        return true;

    const int cause = errno;
    unlinkat(folder, draft, 0);
    errno = cause;
    return false;
}
