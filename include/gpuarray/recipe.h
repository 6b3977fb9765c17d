/* Looking ahead at what ga_copy(out, recipe) would do. `out` is an array or GA_NEW, and the recipe
 * may be a plain array. These check what that call would, and run nothing. */
#pragma once

#include <gpuarray/copy.h>

/* Builds the kernels that the copy needs, so that it need not. */
GA_API ga_status ga_prepare(const ga_array *out, const ga_array *recipe);

/* Writes the copy's plan, a line for each launch, and builds nothing. The wording may change from
 * one version to the next. Like snprintf it writes at most `size` bytes, the terminator among them,
 * and returns the length of the whole text; -1 on failure. */
GA_API int64_t ga_explain(char *buffer, size_t size, const ga_array *out, const ga_array *recipe);

/* The same for ga_copy_many. */
GA_API ga_status ga_prepare_many(ga_copies copies);
GA_API int64_t ga_explain_many(char *buffer, size_t size, ga_copies copies);

/* The plans of ga_put(dst, indices, values) and of ga_add_at. */
GA_API int64_t ga_explain_put(char *buffer, size_t size, const ga_array *dst,
                              const ga_array *indices, ga_operand values);
GA_API int64_t ga_explain_add_at(char *buffer, size_t size, const ga_array *dst,
                                 const ga_array *indices, ga_operand values);
#define ga_explain_add_at(buffer, size, dst, indices, values) \
    ga_explain_add_at(buffer, size, dst, indices, GA_ONCE_(values))
#define ga_explain_put(buffer, size, dst, indices, values) \
    ga_explain_put(buffer, size, dst, indices, GA_ONCE_(values))
