/* OpenCL C for dtypes and elementwise operations.
 *
 * For a dtype with the device name X (b8, i8, ... c128), its helpers define the type X that values
 * are computed in, the type X_stored that they lie in memory as, unpack_X and pack_X between the
 * two, and a function for each operation. c64 and c128 are float2 and double2. b8 is a
 * uchar that holds 0 or 1. The macro INLINE opens a function that is always inlined. */
#pragma once

#include "base/text.h"
#include "recipe/op.h"

/* Ends a file's or a user's line numbers in a build log. */
#define GA_GENERATED_LINE "#line 1 \"generated\"\n"

const char *ga_device_name_of(ga_dtype dtype);

/* Appends the helpers of these dtypes, and of those that they rest on. Doubles appear only if f64
 * or c128 is among them. */
void ga_emit_dtypes(ga_text *source, ga_dtypes dtypes);

/* Appends whatever else ga_emit_call needs for this operation: a user's snippet, or nothing.
 * It goes after the dtypes' helpers, and may be repeated. */
void ga_emit_definition(ga_text *source, const ga_op *op, const ga_signature *signature);

/* Appends an expression such as "add_f32(v0, v1)". One that raises faults also refers to FAULT, the
 * queue's fault buffer as a `global long *`. */
void ga_emit_call(ga_text *source, const ga_op *op, const ga_signature *signature,
                  const char *const *operands);
