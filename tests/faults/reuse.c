/* Contexts and programs. A build takes the driver as long as hundreds of trials, so each program is
 * kept, with its context, and handed out as new whenever the library asks for the same again. Only
 * one thread may do that. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "driver.h"
#include "ledger.h"

WRAP(clRetainContext);
WRAP(clRetainProgram);

enum { MAX_CONTEXTS = 8, MAX_PROGRAMS = 512 };

typedef struct kept_program {
    cl_program handle;
    cl_context context;
    uint64_t hash; /* of its source or binary */
    bool was_built;
    cl_int outcome; /* of that build */
} kept_program;

static cl_context contexts[MAX_CONTEXTS]; /* all of the same device */
static kept_program programs[MAX_PROGRAMS];

WRAP(clCreateContext);
cl_context wrapped_clCreateContext(
    const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
    void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data, cl_int *code)
{
    if (refuses("clCreateContext", false, code))
        return NULL;
    cl_context *idle = contexts;
    while (ledger_has(*idle))
        if (++idle == contexts + MAX_CONTEXTS)
            abort();
    if (!*idle)
        *idle = real_clCreateContext(properties, count, devices, notify, data, code);
    if (*idle)
        real_clRetainContext(*idle);
    ledger_add(*idle, 0, "clCreateContext");
    return *idle;
}

/* It has no handle if this is the first time. */
static kept_program *program_for(cl_context context, const void *bytes, size_t size)
{
    const uint64_t hash = ga_hash(0, bytes, size);
    kept_program *kept = programs;
    while (kept->handle && (kept->context != context || kept->hash != hash))
        if (++kept == programs + MAX_PROGRAMS)
            abort();
    kept->context = context;
    kept->hash = hash;
    return kept;
}

static cl_program hand_out(const kept_program *kept, const char *call)
{
    if (kept->handle)
        real_clRetainProgram(kept->handle);
    ledger_add(kept->handle, 0, call);
    return kept->handle;
}

WRAP(clCreateProgramWithSource);
cl_program wrapped_clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                             const size_t *lengths, cl_int *code)
{
    if (refuses("clCreateProgramWithSource", false, code))
        return NULL;
    kept_program *kept = program_for(context, texts[0], strlen(texts[0]));
    if (!kept->handle)
        kept->handle = real_clCreateProgramWithSource(context, count, texts, lengths, code);
    return hand_out(kept, "clCreateProgramWithSource");
}

WRAP(clCreateProgramWithBinary);
cl_program wrapped_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                             const cl_device_id *devices, const size_t *sizes,
                                             const unsigned char **binaries, cl_int *states,
                                             cl_int *code)
{
    if (refuses("clCreateProgramWithBinary", false, code))
        return NULL;
    kept_program *kept = program_for(context, binaries[0], sizes[0]);
    if (!kept->handle)
        kept->handle =
            real_clCreateProgramWithBinary(context, count, devices, sizes, binaries, states, code);
    return hand_out(kept, "clCreateProgramWithBinary");
}

WRAP(clBuildProgram);
cl_int wrapped_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                              const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                              void *data)
{
    const cl_int code = injected("clBuildProgram", false);
    if (code != CL_SUCCESS)
        return code;
    kept_program *kept = programs;
    while (kept->handle != program)
        kept++;
    if (!kept->was_built)
        kept->outcome = real_clBuildProgram(program, count, devices, options, notify, data);
    kept->was_built = true;
    return kept->outcome;
}
