/* The inside of a program, and the making of one, for the files of dispatch/. */
#pragma once

#include <stdatomic.h>

#include "dispatch/dispatch.h"
#include "runtime/device/device.h"

/* What one of the kernel's parameters was last set to. */
typedef struct ga_binding {
    uint64_t buffer; /* its id, or 0 */
    size_t size;     /* of `value`, or 0 if that is not known */
    unsigned char value[112];
} ga_binding;

struct ga_program {
    atomic_long references;
    atomic_bool is_cached;
    _Atomic int64_t last_use; /* the context's count of hits then */
    char *entry;
    size_t source_bytes; /* stands for the memory that the driver holds, which it does not tell */
    cl_program handle;
    bool is_built;    /* so its source compiled, though that may lack the entry */
    cl_kernel kernel; /* NULL if there is no such kernel to launch */
    char *failure;    /* then: the cause, and the build log */
    int64_t max_group_size;
    size_t max_group_extents[3];
    size_t required_group[3]; /* as the source declares it, or zeros */
    int64_t local_bytes;      /* of the kernel's own variables */
    int parameter_count;
    ga_binding *bindings; /* under the context's lock */

    /* The source's other kernels that have been asked for. Each holds a reference to the next. */
    ga_program *_Atomic sibling;
};

/* All that goes into a build. */
typedef struct ga_build {
    cl_context context;
    const ga_device *device;
    const char *entry;
    ga_text source, options;
    bool is_spirv;
} ga_build;

/* A source that does not compile gives GA_OK, and a program with a `failure`. */
ga_status ga_program_compile(const ga_build *build, ga_program **program);

/* A new reference to another kernel of the same build, which may have a `failure`. */
ga_status ga_program_sibling(ga_program *first, const ga_device *device, const char *entry,
                             ga_program **sibling);

/* NULL, with nothing recorded, if the driver does not take the binary. */
ga_program *ga_program_load(const ga_build *build, const void *binary, size_t size);

/* Memory to be freed, or NULL with nothing recorded. */
void *ga_program_binary(const ga_program *program, size_t *size);

/* On success `*log` is to be freed. It is empty if the driver keeps none. */
ga_status ga_program_log(const ga_program *program, const ga_device *device, char **log);
