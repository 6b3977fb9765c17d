/* Primitives: sorts, selections, counts, random numbers and matrix products. To add one, give
 * primitives.c its call, its types and a line of the table; references.c its host reference;
 * peers/peer_primitives.py a method; and targets.csv its targets. */
#pragma once

#include "expected.h"

/* peers/peer_primitives.py has the same. */
enum { FILTER_WIDTH = 3, FRAME_LENGTH = 400, FRAME_HOP = 160 };
#define SELECT_ABOVE 0.5f
#define NONZERO_ABOVE 0.999f
#define LEAST_POWER 1e-10

enum { FRAME_BINS = FRAME_LENGTH / 2 + 1 };
#define RANDOM_SEED 0x0123456789abcdef

struct primitive {
    const char *name;
    array_type x; /* an axis of 0 grows until x has its share of the size */
    double share;
    void (*derive_types)(bench_case *c); /* changes y from none, and z from x's type */

    /* Returns the result, which is z. With `makes_output`, z is GA_NEW. */
    ga_array *(*run)(ga_array *z, const ga_array *x, const ga_array *y);
    bool makes_output;

    /* The elements of operands that must not repeat. NULL gives the periodic stream of data.h. */
    operand_values *x_value, *y_value;

    /* The reference is one of these: `elements` is for outputs that are cheaper to find together.
     * It returns false after recording a failure. */
    expectation (*element)(const bench_case *c, int64_t index);
    bool (*elements)(const bench_case *c, int64_t first, int64_t count, expectation *wanted);
    int run_length; /* the elements in a sample of the check; 0 for LONGEST_RUN */
};

/* Ends with one that has no name. */
extern const primitive primitives[];
