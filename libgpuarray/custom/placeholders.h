/* Adds a user's text to a program, under its own name and line numbers, and fills its ${name}
 * placeholders from the description's `holes`. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"
#include "base/words.h"

/* Appends `text` with its placeholders filled. A build log calls it `label`, and numbers its lines
 * as they were written. The text that fills a placeholder is not searched for more of them. */
ga_status ga_add_filled(ga_text *program, const char *label, const char *text,
                        ga_snippets fillings);

/* Does the same for the function made of a description's `params` and `body`. `type` is its return
 * type, with any qualifiers. */
ga_status ga_add_function(ga_text *program, const char *type, const ga_kernel_desc *desc);

void ga_add_defines(ga_text *text, ga_snippets defines);

/* The index of the first snippet of that name, or -1. */
int ga_find_snippet(ga_snippets snippets, ga_word name);
