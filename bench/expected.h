/* What a case's output should hold, from plain host code in double. */
#pragma once

#include "data.h"

typedef struct expectation {
    double complex value; /* NaN where a float output must keep its poison */
    double tolerance;
} expectation;

static inline expectation exactly(double complex value)
{
    return (expectation){value, 0};
}

/* A transform's error is spread over its outputs, whose typical magnitude is `scale`. */
expectation transformed(const bench_case *c, double complex value, double scale);

/* How many consecutive elements are worth the cost of one sample: at most LONGEST_RUN. */
enum { LONGEST_RUN = 512 };
int64_t run_length(const bench_case *c);

/* Gives `count` elements of z from `first` on, in C order, or false after recording a failure. */
bool expect_run(const bench_case *c, int64_t first, int64_t count, expectation *wanted);
