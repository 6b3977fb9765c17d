#include "engine/codegen/kernel_key.h"

#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "recipe/emit.h"

void ga_source_include(ga_source_text *source, const char *file)
{
    const ga_inclusion inclusion = {source->text.length, file};
    ga_text_append(&source->inclusions, &inclusion, sizeof inclusion);
}

void ga_source_append(ga_source_text *source, const ga_source_text *more)
{
    for (size_t at = 0; at < more->inclusions.length; at += sizeof(ga_inclusion)) {
        ga_inclusion inclusion;
        memcpy(&inclusion, more->inclusions.bytes + at, sizeof inclusion);
        inclusion.at += source->text.length;
        ga_text_append(&source->inclusions, &inclusion, sizeof inclusion);
    }
    if (more->text.length > 0)
        ga_text_append(&source->text, more->text.bytes, more->text.length);
    if (more->text.status != GA_OK || more->inclusions.status != GA_OK)
        source->text.status = GA_ERR_MEMORY;
}

void ga_source_free(ga_source_text *source)
{
    ga_text_free(&source->text);
    ga_text_free(&source->inclusions);
}

ga_status ga_kernel_key_new(const ga_source_text *source, ga_kernel_key **key)
{
    GA_TRY(source->text.status);
    GA_TRY(source->inclusions.status);
    const size_t size = sizeof **key + source->inclusions.length + source->text.length + 1;
    *key = ga_allocate(1, size);
    if (!*key)
        return GA_ERR_MEMORY;
    (*key)->size = size;
    (*key)->inclusion_count = (int)(source->inclusions.length / sizeof(ga_inclusion));
    memcpy((*key)->inclusions, source->inclusions.bytes, source->inclusions.length);
    memcpy((*key)->inclusions + (*key)->inclusion_count, source->text.bytes, source->text.length);
    return GA_OK;
}

const char *ga_kernel_key_text(const ga_kernel_key *key)
{
    return (const char *)(key->inclusions + key->inclusion_count);
}

static void write_source(ga_text *source, const void *subject)
{
    const ga_kernel_key *key = subject;
    const char *text = ga_kernel_key_text(key);
    size_t written = 0;
    for (int k = 0; k < key->inclusion_count; k++) {
        const ga_inclusion *inclusion = &key->inclusions[k];
        ga_text_append(source, text + written, inclusion->at - written);
        written = inclusion->at;
        if (inclusion->file) {
            ga_text_add(source, inclusion->file);
            ga_text_add(source, GA_GENERATED_LINE);
        } else {
            ga_emit_dtypes(source, key->dtypes);
        }
    }
    ga_text_add(source, text + written);
}

ga_status ga_kernel_key_build(ga_queue *queue, const ga_kernel_key *key, ga_program **program)
{
    /* PoCL prints warnings to the program's stderr, and defines make many a condition constant. */
    char options[48] = "-w";
    if (key->max_registers)
        snprintf(options, sizeof options, "-w -cl-nv-maxrregcount=%d", key->max_registers);
    const ga_program_request request = {
        .key = key,
        .key_size = key->size,
        .entry = key->entry,
        .options = options,
        .write_source = write_source,
        .subject = key,
    };
    return ga_program_get(queue, &request, program);
}
