/* Operations on files and folders. Those that give no status set errno, and record no failure. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include <gpuarray/error.h>

/* The result of a system call, which is made again for as long as signals interrupt it. */
#define GA_UNINTERRUPTED(call)                   \
    __extension__({                              \
        __typeof__(call) result_;                \
        do                                       \
            result_ = (call);                    \
        while (result_ == -1 && errno == EINTR); \
        result_;                                 \
    })

/* Records GA_ERR_IO, with errno as its cause. */
ga_status ga_fail_on_file(const char *complaint, const char *path);

/* Makes the folder, and any above it, for the user alone where they are missing. Returns its
 * descriptor, or -1. */
int ga_open_folder(const char *path);

typedef struct ga_bytes {
    const void *start;
    size_t size;
} ga_bytes;

/* For the name of a temporary file: no other thread or process gets the same. */
typedef struct ga_draft_tag {
    char text[54];
} ga_draft_tag;
ga_draft_tag ga_new_draft_tag(void);

/* Writes the pieces to a file whose name extends `name`, and renames that, so that a reader sees a
 * whole file or none, and writers need no lock. */
bool ga_publish_file(int folder, const char *name, const ga_bytes *pieces, int count);

/* These go on after a signal. The first gives fewer bytes only at the file's end, or -1. */
ssize_t ga_read_up_to(int file, void *bytes, size_t size);
bool ga_read_exactly(int file, void *bytes, size_t size);
bool ga_write_exactly(int file, ga_bytes bytes);
