/* What a case's output should hold, from plain host code in double. */
#pragma once

#include "data.h"

typedef struct expectation {
    double complex value; /* NaN where a float output must keep its poison */
    double tolerance;
} expectation;

/* Element `index` of z, counted in C order. */
expectation expected(const bench_case *c, int64_t index);

/* Whether an element costs only a few operations. */
bool expected_is_cheap(const bench_case *c);
