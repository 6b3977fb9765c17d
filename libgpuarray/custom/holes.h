/* Adding a user's text to a program, under its own name and line numbers. */
#pragma once

#include <gpuarray/kernel.h>

#include "base/text.h"
#include "recipe/words.h"

/* Appends `text` with each ${name} filled, so that a build log calls it `label` and counts its
 * lines as they were written. What fills a hole is not searched for holes. */
ga_status ga_add_filled(ga_text *program, const char *label, const char *text, ga_snippets holes);

/* The place of the first snippet of that name, or -1. */
int ga_find_snippet(ga_snippets snippets, ga_word name);
