/* Adding a user's text to a program, under its own name and line numbers. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"
#include "base/words.h"

/* Appends `text` with each ${name} filled, so that a build log calls it `label` and counts its
 * lines as they were written. What fills a hole is not searched for holes. */
ga_status ga_add_filled(ga_text *program, const char *label, const char *text, ga_snippets holes);

/* The same for the function of a description's `params` and `body`, which is of this `type`. */
ga_status ga_add_function(ga_text *program, const char *type, const ga_kernel_desc *desc);

void ga_add_defines(ga_text *text, ga_snippets defines);

/* The place of the first snippet of that name, or -1. */
int ga_find_snippet(ga_snippets snippets, ga_word name);
