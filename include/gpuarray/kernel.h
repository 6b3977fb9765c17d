/* Your own kernels, in OpenCL C 1.2. They are cached, checked, ordered and profiled as the built-in
 * ones are.
 *
 *     ga_kernel *axpy = ga_kernel_new(GA_KERNEL_DESC(
 *         .name = "axpy", .params = "global float *y, float a, global const float *x",
 *         .body = "size_t i = get_global_id(0); y[i] += a * x[i];"));
 *     ga_launch(axpy, GA_LAUNCH_OPTS(.global = GA_INTS(ga_size(x))), GA_ARGS(y, 2.0, x));
 *     ga_kernel_free(axpy);
 *
 * What a parameter takes:
 *
 *   global float *y             a contiguous, writable array or view of f32, or a host buffer
 *   global const float *x       the same, but it may be read-only or a recipe; `constant` likewise
 *   strided(2) global float *m  any view of two axes. The kernel also gets `long m_shape[2]` and
 *                               `long m_strides[2]`, which counts elements and is signed
 *   local float *tile           an integer: the number of elements that each work-group gets
 *   float a                     a number that is not of a later kind, and that fits
 *   float4 v                    a host buffer of exactly its size
 *
 * A pointer arrives at its view's first element. A type is one of OpenCL's scalars or vectors, an
 * alias from `types`, or a dtype's name: b8 for bool, i8 to u64, f32, f64, c64 or c128. f16 arrays
 * are `half`. A pointer to vectors takes an aligned array of their elements, and float2 takes c64
 * too. Any other type, such as a struct, is not checked: its pointer takes any dtype, its local
 * memory is counted in bytes, and its value is a host buffer or a ga_scalar.
 *
 * A kernel may call the built-in operations, as in multiply_c64(a, b), and write z.real and z.imag
 * for z.x and z.y unless one of its structs has such a member. Nothing checks its indices or how
 * its arguments overlap, but the emulator finds the faults that follow. */
#pragma once

#include <gpuarray/event.h>
#include <gpuarray/operand.h>

#define GA_MAX_KERNEL_PARAMS 32
#define GA_MAX_KERNEL_ARGS 128       /* a global pointer counts 2, and 2 more for each axis */
#define GA_MAX_KERNEL_GENERICS 4     /* aliases that specialise */
#define GA_MAX_KERNEL_LIST 256       /* entries of each list, and kernels in a source */
#define GA_MAX_KERNEL_NAME 128       /* bytes in any name */
#define GA_MAX_KERNEL_TEXT (1 << 22) /* bytes in a description, also with its holes filled */

typedef struct ga_kernel ga_kernel;

/* Borrowed lists. Their macros make literals that live as long as those of GA_SHAPE:
 *
 *     GA_SNIPPETS({"TILE", "16"}, {"SCALE", "0.5f"})
 *     GA_ALIASES({"real", GA_F32}, {"T", GA_AUTO})
 *     GA_NAMED("a, x", 2.0, x)      which can only initialise a field or a variable */
typedef struct ga_snippet {
    const char *name, *text;
} ga_snippet;

typedef struct ga_snippets {
    const ga_snippet *v;
    int n;
} ga_snippets;

typedef struct ga_alias {
    const char *name;
    ga_dtype dtype;
} ga_alias;

typedef struct ga_aliases {
    const ga_alias *v;
    int n;
} ga_aliases;

typedef struct ga_named {
    const char *names; /* of parameters, between commas: one for each value */
    ga_args values;
} ga_named;

#define GA_SNIPPETS(...) GA_LIST_(ga_snippets, ga_snippet, __VA_ARGS__)
#define GA_ALIASES(...) GA_LIST_(ga_aliases, ga_alias, __VA_ARGS__)
/* clang-format off */
#define GA_NAMED(names, ...) {names, GA_ARGS(__VA_ARGS__)}
/* clang-format on */

/* A kernel is `params` and a `body`, which `source` or `path` may precede; or a kernel in `source`
 * or `path` alone; or `params` and `spirv`. All else is optional. */
typedef struct ga_kernel_desc {
    size_t struct_size;
    const char *name;
    const char *params; /* "global const float *x, global float *y, float a" */
    const char *body;

    /* A program, or the file that holds one. Its kernels are built together, once. They must spell
     * out `kernel` and their parameters, with no macro for either, and cannot call one another.
     * There is no #include: give shared code as helpers. */
    const char *source;
    const char *path;

    /* A module, for a device that takes one; elsewhere building it is GA_ERR_UNSUPPORTED. Its
     * arrays must begin where their buffers do. It goes with no other option but `defaults`. */
    const void *spirv;
    size_t spirv_size; /* in bytes */

    /* Functions, each under its own name, in any order. Those that the program names, or that those
     * name, are put before it, once each. The program's own function wins over a helper or a
     * built-in operation of its name. */
    ga_snippets helpers;

    ga_snippets defines; /* macros, of one line each */
    ga_snippets holes;   /* the text for each ${name}; one with no text is GA_ERR_FORMAT */

    /* Names for dtypes. For the alias T, OF_T(multiply)(a, b) calls a built-in operation. An alias
     * of GA_AUTO is generic: at each launch it takes the dtype of its pointers' arrays, or else
     * that which its numbers promote to. */
    ga_aliases types;

    /* The only dtypes that the generic aliases may take, in their order: "f32, i32; f64, i64".
     * NULL admits any. */
    const char *signatures;

    bool debug;        /* build with no optimisation, and with warnings in the log */
    ga_named defaults; /* arrays, which the kernel keeps alive, and numbers */
} ga_kernel_desc;

typedef struct ga_launch_opts {
    size_t struct_size;

    /* One to three sizes; axis d is get_global_id(d). With no `local`, a work-group has the size
     * that the kernel requires, or else one that the driver picks. */
    ga_ints global, local;

    ga_queue *queue; /* default: the one that the arguments share, or else that the defaults do */
    ga_named named;  /* arguments by name, beside those by position */

    /* The launch starts when these have ended. Work on its arrays is waited for anyway. */
    ga_events after;

    /* Unless NULL, each gets an event that the caller frees, or NULL on failure: for the kernel's
     * end, and for when the launch has let go of its arguments too. */
    ga_event **done, **released;
} ga_launch_opts;

/* The literals die with the enclosing block. */
#define GA_KERNEL_DESC(...) GA_OPTS_(ga_kernel_desc, __VA_ARGS__)
#define GA_LAUNCH_OPTS(...) GA_OPTS_(ga_launch_opts, __VA_ARGS__)

/* Copies the description and builds nothing. Equal descriptions share their builds, so it is cheap
 * to describe a kernel afresh at each use. The kernel serves any queue and any thread. */
GA_API ga_kernel *ga_kernel_new(const ga_kernel_desc *desc);

/* Builds each signature for the queue's device now, not at its first launch. A generic kernel needs
 * `signatures` for this. Text that does not compile is GA_ERR_BUILD, here or at a launch, with the
 * log in that text's own line numbers. */
GA_API ga_status ga_kernel_build(ga_kernel *k, ga_queue *q);

/* Enqueues the kernel. `args` go to the first parameters, and the others take a named argument or
 * their default. It waits only for a host buffer: one that is over 64 KiB, or must be copied back.
 */
GA_API ga_status ga_launch(ga_kernel *k, const ga_launch_opts *opts, ga_args args);

/* Launches that are under way go on. NULL is fine. */
GA_API void ga_kernel_free(ga_kernel *k);

/* Host memory as an argument of ga_launch, which copies it to the device, and back unless the
 * parameter is const. GA_AUTO stands for the parameter's dtype. */
GA_API ga_operand ga_host_buffer(const void *data, size_t nbytes, ga_dtype dtype);
