/* A caller's description of a kernel: its checks, its file, and what makes two the same. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"

/* Checks everything but the meaning of the texts, and the defaults. */
ga_status ga_description_check(const ga_kernel_desc *desc);

/* Appends the contents of a program's file. */
ga_status ga_description_read_file(ga_text *source, const char *path);

/* Appends all that a build depends on. That leaves out the name of a kernel that is only picked
 * from a source, so that its siblings have the same identity. */
ga_status ga_description_identify(ga_text *identity, const ga_kernel_desc *desc);
