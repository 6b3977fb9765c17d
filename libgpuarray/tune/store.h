/* A file of the lines of tune/line.h. It is only ever added to, a line in one write, so nothing in
 * it is lost, and processes may share it. */
#pragma once

#include "tune/line.h"

/* A zeroed store has no file, and takes lines as if it had. */
typedef struct ga_store {
    const char *path;
    const ga_study_key *key;
    bool is_open;
    bool has_key; /* among its lines */
    int file;

    /* One study at a time records and believes the beginnings of trials. Otherwise a trial that
     * another is still making would look like one that ended its process. */
    bool tracks_beginnings;
} ga_store;

typedef ga_status ga_line_taker(void *context, const ga_line *line);

/* Unless it is only to be read, a missing file is made. Close the store after a failure too. */
ga_status ga_store_open(ga_store *store, const char *path, bool is_read_only,
                        const ga_study_key *key);

/* Hands over each whole line of the key, in order. */
ga_status ga_store_load(ga_store *store, ga_line_taker *take, void *context);

/* The same for a file's contents, which have a terminator after them and are overwritten. The store
 * needs only its path and its key. */
ga_status ga_store_read(ga_store *store, char *text, size_t size, ga_line_taker *take,
                        void *context);

/* The line's own key is ignored. */
ga_status ga_store_add(ga_store *store, ga_line line);

void ga_store_close(ga_store *store);
