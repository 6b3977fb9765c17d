/* Looking ahead at what ga_copy(out, recipe) would do. `out` is an array or GA_NEW, and the recipe
 * may be a plain array. These check what that call would, and run nothing. */
#pragma once

#include <gpuarray/error.h>

/* Builds the kernels that the copy needs, so that it need not. */
GA_API ga_status ga_prepare(const ga_array *out, const ga_array *recipe);

/* Writes the copy's plan, a line for each launch, and builds nothing. The wording may change from
 * one version to the next. Like snprintf it writes at most `size` bytes, the terminator among them,
 * and returns the length of the whole text; -1 on failure. */
GA_API int64_t ga_explain(char *buffer, size_t size, const ga_array *out, const ga_array *recipe);
