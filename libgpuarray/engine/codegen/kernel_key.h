/* A kernel's key in the dispatcher. It holds the source's generated text, and only names the files
 * and helpers that make up the rest, so it is small and quick to compare. */
#pragma once

#include "base/text.h"
#include "dispatch/dispatch.h"
#include "layout/dtype.h"

/* A file of kernels/ that goes before byte `at` of the generated text. NULL stands for the helpers
 * of the key's dtypes. */
typedef struct ga_inclusion {
    size_t at;
    const char *file;
} ga_inclusion;

/* Compared as bytes, so it starts zeroed. The text follows the inclusions. */
typedef struct ga_kernel_key {
    size_t size; /* in bytes, with the inclusions and the text */
    const char *entry;
    int group;
    int max_registers; /* or 0 */
    ga_dtypes dtypes;
    bool has_user_code;
    int inclusion_count;
    ga_inclusion inclusions[];
} ga_kernel_key;

/* Source that is being written. A zeroed one is empty and ready. */
typedef struct ga_source_text {
    ga_text text, inclusions;
} ga_source_text;

void ga_source_include(ga_source_text *source, const char *file);
void ga_source_append(ga_source_text *source, const ga_source_text *more);
void ga_source_free(ga_source_text *source);

/* A key for the source, whose other fields the caller fills in. Free it with free(). */
ga_status ga_kernel_key_new(const ga_source_text *source, ga_kernel_key **key);

/* The generated text, which ends with a zero. */
const char *ga_kernel_key_text(const ga_kernel_key *key);

ga_status ga_kernel_key_build(ga_queue *queue, const ga_kernel_key *key, ga_program **program);
