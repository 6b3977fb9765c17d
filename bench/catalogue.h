/* The cases that have names. `bytes` is the size of a case's input. */
#pragma once

#include <stdio.h>

#include "case.h"

/* The longest transform that an id may ask for. */
#define MAX_LENGTH (1 << 28)

/* The sweep is a grid: a row for each piece of work, and a column for each dtype at even lengths,
 * then for each at odd lengths. Its cases are counted row by row. */
enum { SWEEP_DTYPES = 5, SWEEP_COLUMNS = 2 * SWEEP_DTYPES };
extern const ga_dtype sweep_dtypes[SWEEP_DTYPES];

/* Each gives its case number `index`, or returns false past its last. */
typedef bool case_list(int index, int64_t bytes, bench_case *c);
case_list standard_case, sweep_case;

/* The standard cases end with these, in this order. */
case_list primitive_case, filter_case, program_case;

/* A transform or a convolution whose id gives its shape, such as fft-360 or rfft-480x640. */
bool family_case(const char *id, int64_t bytes, bench_case *c);

/* Finds a standard case, a case of the sweep, or one of another length or precision, such as
 * fft-360 or softmax-double-100. */
bool find_case(const char *id, int64_t bytes, bench_case *c);

/* Prints the forms of id that take a length, each after a space. */
void print_families(FILE *stream);
