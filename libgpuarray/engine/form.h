/* A kernel's form: all that its source depends on, and so its key in the dispatcher. A form starts
 * zeroed and is compared as bytes. */
#pragma once

#include "base/text.h"
#include "dispatch/dispatch.h"
#include "engine/stage.h"

/* A kernel in kernels/, in one style. */
typedef struct ga_kernel_files {
    const char *entry;
    ga_kernel_style style;
    const char *texts[6]; /* up to the first NULL */
} ga_kernel_files;

typedef enum ga_expression_id {
    GA_LOAD,
    GA_MIDDLE,
    GA_STORE,
    GA_EXPRESSION_COUNT
} ga_expression_id;

/* As in kernels/stage/access_gpu.cl. */
typedef enum ga_access { GA_BY_LANE, GA_ALIGNED, GA_SHIFTED } ga_access;

/* Its instructions are `count` of the form's, from `first`, and their operands count from there.
 * GA_DO_CORE stands for its input, a number's source is its word, and a read's only operand is its
 * ga_access. */
typedef struct ga_expression_form {
    int first, count;
    int run, axis;

    /* On a CPU. */
    bool planar_input, planar_output; /* a complex run's real parts come before the others */
    bool adds;                        /* to what its output holds */
    bool unused;                      /* in place of padding */
} ga_expression_form;

typedef struct ga_stream_form {
    bool is_memory;
    ga_axes zero_axes, unit_axes;
} ga_stream_form;

enum { GA_MAX_DEFINES = 64 };

typedef struct ga_form {
    const ga_kernel_files *files;
    int group, rank, counts, number_words;
    bool wide, magic;
    int max_registers; /* or 0 */
    ga_dtypes dtypes;

    int define_count;
    struct {
        const char *name;
        int64_t value;
    } defines[GA_MAX_DEFINES];

    int stream_count;
    ga_stream_form streams[GA_MAX_STREAMS];

    ga_expression_form expressions[GA_EXPRESSION_COUNT];
    ga_dtype result_dtype; /* of the store's input */
    bool writes;           /* the last expression's runs go to stream 0 */
    ga_access write_access;

    int instruction_count;
    ga_instruction instructions[];
} ga_form;

static inline size_t ga_form_size(int instruction_count)
{
    return sizeof(ga_form) + (size_t)instruction_count * sizeof(ga_instruction);
}

ga_status ga_form_build(ga_queue *queue, const ga_form *form, ga_program **program);

bool ga_form_has_user_code(const ga_form *form);

/* Whether the kernel works in place, and so has no other stream for that input. */
bool ga_form_reads_output(const ga_form *form);
