/* Reading a kernel's parameter list. A pure function, which knows this much of OpenCL C:
 *
 *     list:       nothing, `void`, or parameters between commas
 *     parameter:  [strided(RANK)] TYPE [*] NAME, with qualifiers and attributes anywhere
 *
 * It expands no macro and follows no typedef: a TYPE that it does not know is opaque. It refuses
 * directives other than #line, array declarators and pointers to pointers, and holds a list to
 * GA_MAX_KERNEL_PARAMS, GA_MAX_KERNEL_ARGS and GA_MAX_KERNEL_NAME. */
#pragma once

#include <gpuarray/kernel.h>

#include "custom/token.h"

typedef enum ga_space {
    GA_SPACE_PRIVATE, /* passed by value; the others are pointers */
    GA_SPACE_LOCAL,
    GA_SPACE_GLOBAL,
    GA_SPACE_CONSTANT,
} ga_space;

enum { GA_NOT_GENERIC = -1 };

/* Its words point into the text that was read, and are empty for what that does not have. */
typedef struct ga_kernel_parameter {
    ga_word name;
    ga_space space;
    bool is_written; /* a global pointer to what is not const */
    ga_dtype dtype;  /* GA_AUTO if the type is generic or opaque */
    int lanes;       /* elements that the type has room for: 4 for both float3 and float4 */
    int generic;     /* the type's place among the generic aliases, or GA_NOT_GENERIC */
    int rank;        /* of a strided array, else 0 */
    ga_word strided; /* all of "strided(RANK)" */
    ga_word fixed;   /* the `const` that follows a star */
} ga_kernel_parameter;

typedef struct ga_kernel_parameters {
    int count;
    ga_kernel_parameter v[GA_MAX_KERNEL_PARAMS];
} ga_kernel_parameters;

/* `list` is followed by a ")" or the text's end. `kernel` is the name for messages. */
ga_status ga_parameters_read(ga_kernel_parameters *parameters, ga_word list, ga_aliases aliases,
                             ga_word kernel);

/* Whether the word is the name of a dtype, or of one of OpenCL's scalar or vector types. */
bool ga_is_type_name(ga_word word);

static inline bool ga_takes_array(const ga_kernel_parameter *parameter)
{
    return parameter->space >= GA_SPACE_GLOBAL;
}
