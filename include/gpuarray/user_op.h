/* Your own elementwise operations, from a snippet of OpenCL C. They broadcast and fuse as the
 * built-in ones do.
 *
 *     ga_op *lerp = ga_op_new(GA_OP_DESC(.name = "lerp", .params = "a, b, f32 t",
 *                                        .body = "return a + (b - a) * t;", .least = GA_F32));
 *     ga_op_apply(out, lerp, GA_ARGS(x, y, 0.25));
 *     ga_op_free(lerp); */
#pragma once

#include <gpuarray/operand.h>

#define GA_MAX_OP_PARAMS 8
#define GA_MAX_OP_NAME 64    /* bytes in the name of an operation or a parameter */
#define GA_MAX_OP_TEXT 65536 /* bytes in `params`, and in `body` */

typedef struct ga_op ga_op;

/* An operation on the host. `args` has one value for each parameter, cast to its dtype, and the
 * result is cast to `dtype`; an integer wraps. It may be called any number of times, on any thread
 * that checks, and with values near the real ones. */
typedef ga_host_value ga_op_host(const ga_host_value *args, ga_dtype dtype, void *user);

typedef struct ga_op_desc {
    size_t struct_size;

    /* A C identifier, for messages and build logs. */
    const char *name;

    /* Names between commas, each with or without a dtype before it: "x, y, i32 n". An argument is
     * cast to its parameter's dtype, which must not be of an earlier kind, as i32 is than f32. The
     * parameters with no dtype share the type T, which their arguments promote to. */
    const char *params;

    /* The statements of an OpenCL C 1.2 function that returns one element. It can name the types T,
     * b8 and those of its parameters and result, and call the built-in operations on them, as in
     * multiply_c64(a, b) or OF_T(multiply)(a, b). f16 is a float that is rounded on return, and
     * c64 is a float2. It must not depend on which work-item runs it, or how often. */
    const char *body;

    ga_dtype least;  /* T is promoted with this too: GA_F32 makes it a float. May be GA_AUTO. */
    ga_dtype result; /* GA_AUTO is T */

    /* Optional: what the body should give, for ga_reference, ga_check and GPUARRAY_VERIFY. `user`
     * is passed to it, and must last as long as the operation and its recipes. */
    ga_op_host *host;
    void *user;

    /* The error that the body may make, in epsilons of the largest of its float result and float
     * arguments. 0 is 16, or 32 with complex numbers. Other results must be exact. */
    double epsilons;
} ga_op_desc;

/* The literal dies with the enclosing block. */
#define GA_OP_DESC(...) GA_OPTS_(ga_op_desc, __VA_ARGS__)

/* Copies the description and builds nothing. A body that does not compile is GA_ERR_BUILD in the
 * call that first runs it, with the log in the body's own line numbers. The operation serves any
 * queue and any thread. */
GA_API ga_op *ga_op_new(const ga_op_desc *desc);

/* Takes one argument for each parameter. `out` is as for any operation. */
GA_API ga_array *ga_op_apply(ga_array *out, const ga_op *op, ga_args args);

/* Recipes that use the operation go on working. NULL is fine. */
GA_API void ga_op_free(ga_op *op);
