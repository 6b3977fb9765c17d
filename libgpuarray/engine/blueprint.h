/* Turns a stage, with the choices that its core has made, into one step of a plan. */
#pragma once

#include "engine/planner.h"

enum { GA_MAX_COUNTS = 8 };

typedef enum ga_run_starts {
    GA_RUNS_EVENLY, /* at multiples of their length along the axis */
    GA_RUNS_PEELED, /* wherever the output is aligned */
    GA_RUNS_ANYWHERE,
} ga_run_starts;

/* The kernel sees only the streams and numbers that it uses, numbered in the order of their use. */
typedef struct ga_blueprint {
    ga_planner *planner;
    const ga_stage *stage;
    ga_form *form;

    int streams[GA_MAX_STREAMS]; /* the stage's index of each of the form's */
    int words[GA_MAX_NUMBERS];   /* where each of the stage's numbers is, plus 1 */
    int number_bytes[GA_MAX_NUMBERS];
    int64_t counts[GA_MAX_COUNTS];

    uint64_t sharp_axes;

    ga_run_starts runs_start; /* in the next expression: the core sets it */
} ga_blueprint;

/* Until ga_blueprint_finish, the stage must not change, and nothing fails. */
ga_status ga_blueprint_begin(ga_blueprint *blueprint, ga_planner *planner, const ga_stage *stage,
                             const ga_kernel_files *files);

void ga_blueprint_define(ga_blueprint *blueprint, const char *name, int64_t value);

/* Strides of 0 and 1 on these axes, as on those of runs, are worth a kernel of their own. */
void ga_blueprint_sharpen(ga_blueprint *blueprint, int first_axis, int last_axis);

/* The kernel's index of a stream, and its word of a number. */
int ga_blueprint_stream(ga_blueprint *blueprint, int stream);
int ga_blueprint_number(ga_blueprint *blueprint, int value);

/* The kernel's next count. */
void ga_blueprint_count(ga_blueprint *blueprint, int64_t count);

/* An expression that computes `output` from `input` (GA_NONE for the load), in runs along an axis.
 */
ga_expression_form *ga_blueprint_expression(ga_blueprint *blueprint, ga_expression_id id, int input,
                                            int output, int run, int axis);

/* The last expression's values are written to the stage's output. */
void ga_blueprint_write(ga_blueprint *blueprint);

ga_status ga_blueprint_finish(ga_blueprint *blueprint, int64_t groups, int group,
                              const char *description, ...) GA_PRINTF_(4, 5);

/* The work-items of a GPU's group: a power of two, `wanted` if the device allows. */
int ga_group_size(const ga_traits *traits, int wanted);
