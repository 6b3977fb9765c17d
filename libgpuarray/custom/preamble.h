/* What goes before a module's code: the built-in operations that it names, and its aliases. */
#pragma once

#include "custom/module.h"

void ga_write_preamble(ga_text *source, const ga_module *module, const ga_generics *generics,
                       bool has_fp64);
