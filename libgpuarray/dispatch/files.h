/* File operations of the disk cache and the dump. They set errno, and record no failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Makes the folder, and any above it, for the user alone where they are missing. Returns its
 * descriptor, or -1. */
int ga_open_folder(const char *path);

typedef struct ga_bytes {
    const void *start;
    size_t size;
} ga_bytes;

/* Writes the pieces to a file whose name extends `name`, and renames that, so that a reader sees a
 * whole file or none, and writers need no lock. */
bool ga_publish_file(int folder, const char *name, const ga_bytes *pieces, int count);

bool ga_read_exactly(int file, void *bytes, size_t size);
