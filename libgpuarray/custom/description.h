/* A caller's description of a kernel: its checks, its file, and what makes two the same. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"

/* That a name is a C identifier of at most GA_MAX_KERNEL_NAME bytes, and that a list has at most
 * `most` entries. `field` is where the caller gave them. */
ga_status ga_check_name(const char *name, const char *field);
ga_status ga_check_list(const void *items, int count, int most, const char *field);

/* Checks everything but the meaning of the texts, and the defaults. Then a `path` is read into
 * `file`, which the caller frees, and becomes the `source` too. */
ga_status ga_description_complete(ga_kernel_desc *desc, ga_text *file);

/* Appends all that a build depends on. That leaves out the name of a kernel that is only picked
 * from a source, so that its siblings have the same identity. */
ga_status ga_description_identify(ga_text *identity, const ga_kernel_desc *desc);
