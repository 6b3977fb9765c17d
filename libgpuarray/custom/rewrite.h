/* From what a user wrote to OpenCL C. Every line keeps its number. */
#pragma once

#include "base/text.h"
#include "custom/outline.h"
#include "custom/parameters.h"

/* Appends the text from `*at` into the kernel's body, and moves `*at` on. After its own parameters
 * the kernel gets longs, for each array in turn: the offset in bytes, then the extents and the
 * strides of a strided one. Its body opens by putting those to use. */
void ga_rewrite_kernel(ga_text *code, const char **at, const ga_declaration *kernel,
                       const ga_kernel_parameters *parameters);

/* Turns the members `real` and `imag` into `x` and `y`, unless a struct declares one of them. */
void ga_rewrite_members(char *code);
