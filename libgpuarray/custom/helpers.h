/* Choosing and ordering the helper functions that a program needs. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"

/* Appends the helpers that the program or the defines name, each after those that it names. Where
 * a helper calls a function that the program defines instead, that gets a prototype. */
ga_status ga_add_helpers(ga_text *code, const ga_kernel_desc *desc, const char *program);
