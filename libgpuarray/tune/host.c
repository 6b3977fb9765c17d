/* A C function as a subject. Each configuration is a shared library of its own. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/memory.h"
#include "custom/description.h"
#include "custom/match.h"
#include "custom/placeholders.h"
#include "tune/compiler.h"
#include "tune/subject.h"
#include "tune/worker.h"

typedef struct host_subject {
    ga_subject subject;
    ga_entry entry;
    ga_text text; /* the description's part of the source */
    const char *flags;
    ga_worker *worker;
    void *library;
    ga_shim *shim;
    void *addresses[GA_MAX_KERNEL_PARAMS];
    ga_number numbers[GA_MAX_KERNEL_PARAMS];
} host_subject;

static ga_status prepare(ga_subject *subject)
{
    return ga_worker_new(&((host_subject *)subject)->worker);
}

static void drop_build(host_subject *self)
{
    if (self->library)
        dlclose(self->library);
    self->library = NULL;
    ga_text_free(&self->subject.source);
}

static ga_status build(ga_subject *subject, const char *before, const char *after,
                       const ga_cover *cover, ga_args args)
{
    (void)cover;
    host_subject *self = (host_subject *)subject;
    drop_build(self);
    ga_text *source = &subject->source;
    ga_text_format(source, "%s%s%s#include <stdint.h>\n", before, self->text.bytes, after);
    ga_shim_write(source, self->entry.name, args);
    GA_TRY(source->status);
    GA_TRY(ga_compile_and_load(source->bytes, self->flags, &self->library));

    const void *address = dlsym(self->library, GA_SHIM_NAME);
    if (!address)
        return ga_fail(GA_ERR_BUILD, "it builds, but not as C: %s is missing", GA_SHIM_NAME);
    memcpy((void *)&self->shim, (const void *)&address, sizeof address);
    ga_shim_bind(self->addresses, self->numbers, args);
    return GA_OK;
}

static ga_status start(ga_subject *subject, ga_batch *batch)
{
    host_subject *self = (host_subject *)subject;
    batch->total = ga_worker_start(self->worker, self->shim, self->addresses, batch->launches);
    return GA_OK;
}

static ga_status poll_batch(ga_subject *subject, const ga_batch *batch, bool *has_ended)
{
    *has_ended = ga_worker_has_made(((host_subject *)subject)->worker, batch->total);
    return GA_OK;
}

static ga_status finish(ga_subject *subject, ga_batch *batch, double *seconds)
{
    *seconds = ga_worker_await(((host_subject *)subject)->worker, batch->total);
    return GA_OK;
}

static void free_subject(ga_subject *subject)
{
    host_subject *self = (host_subject *)subject;
    ga_worker_free(self->worker);
    drop_build(self);
    ga_text_free(&self->text);
    free(self);
}

/* ---- Making one ---- */

static ga_status refuse_kernel_options(const ga_kernel_desc *desc, const ga_tune_opts *opts)
{
    const struct {
        const char *name;
        bool is_set;
    } fields[] = {
        {"spirv", desc->spirv},     {"helpers", desc->helpers.n},
        {"types", desc->types.n},   {"signatures", desc->signatures},
        {"debug", desc->debug},     {"defaults", desc->defaults.values.n},
        {"global", opts->global.n}, {"local", opts->local},
        {"tile", opts->tile},       {"queue", opts->queue},
    };
    for (int i = 0; i < GA_LENGTH(fields); i++)
        if (fields[i].is_set)
            return ga_fail(GA_ERR_ARGUMENT, "`%s` is for kernels, and %s is a host function",
                           fields[i].name, desc->name);
    return GA_OK;
}

static ga_status check_size(const ga_kernel_desc *desc)
{
    ga_text identity = {0};
    const ga_status status = ga_description_identify(&identity, desc);
    ga_text_free(&identity);
    return status;
}

static ga_status assemble(ga_text *text, const ga_kernel_desc *desc)
{
    GA_TRY(check_size(desc));
    ga_add_defines(text, desc->defines);
    if (desc->source)
        GA_TRY(ga_add_filled(text, desc->path ? desc->path : "source", desc->source, desc->holes));
    if (!desc->body)
        return text->status;
    ga_text_add(text, "#include <stddef.h>\n#include <stdint.h>\n");
    return ga_add_function(text, "static void", desc);
}

static void name_processor(char name[GA_DEVICE_TEXT_BYTES])
{
    char line[GA_DEVICE_TEXT_BYTES] = "", model[GA_DEVICE_TEXT_BYTES - 32] = "the host";
    FILE *stream = fopen("/proc/cpuinfo", "re");
    while (stream && fgets(line, sizeof line, stream) &&
           sscanf(line, "model name : %200[^\n]", model) != 1)
        continue;
    if (stream)
        fclose(stream);
    snprintf(name, GA_DEVICE_TEXT_BYTES, "%s, %d threads", model,
             (int)sysconf(_SC_NPROCESSORS_ONLN));
}

ga_status ga_host_subject(const ga_kernel_desc *desc, const ga_tune_opts *opts, ga_args args,
                          ga_subject **subject)
{
    static const ga_subject_type type = {1 << 20,    prepare, build,       start,
                                         poll_batch, finish,  free_subject};
    GA_TRY(refuse_kernel_options(desc, opts));
    host_subject *self = ga_allocate(1, sizeof *self);
    if (!self)
        return GA_ERR_MEMORY;
    ga_subject *made = *subject = &self->subject;
    made->type = &type;
    made->entry = &self->entry;
    self->flags = opts->flags;
    GA_TRY(assemble(&self->text, desc));
    GA_TRY(ga_shim_read_entry(&self->entry, desc->name, self->text.bytes, args));

    const ga_operand *matched[GA_MAX_KERNEL_PARAMS] = {0};
    GA_TRY(ga_match_all(matched, &(ga_kernel){.entry = &self->entry}, args, &(ga_named){0}));
    for (int i = 0; i < args.n; i++)
        made->operands[i] = *matched[i];
    name_processor(made->device);
    return ga_compiler_version(made->driver, sizeof made->driver);
}
