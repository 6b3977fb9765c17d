/* Row programs: pipelines over a batch of rows. To add one, give programs.c its recipe, its host
 * reference and a line of the table; peers/peer_programs.py a method; and targets.csv its targets.
 */
#pragma once

#include "data.h"

enum { CHANNEL_TAPS = 8 };

/* y, the second operand. */
typedef enum program_operand {
    OPERAND_NONE,
    OPERAND_BATCH,      /* like x; the two share the size of the input */
    OPERAND_WINDOW,     /* a periodic Hann window */
    OPERAND_DISPERSION, /* a row of cis(-k^2 / length), for frequency k */
    OPERAND_TAPS,       /* CHANNEL_TAPS real rows: a row of z comes from as many rows of x */
} program_operand;

/* z, the output. */
typedef enum program_output {
    OUTPUT_ROWS,       /* a row for each row, of x's dtype */
    OUTPUT_REAL_ROWS,  /* the same, but real */
    OUTPUT_VALUES,     /* an element for each row, of x's dtype */
    OUTPUT_INDICES,    /* the same, but i64 */
    OUTPUT_TOTAL,      /* one row in all, of x's dtype */
    OUTPUT_REAL_TOTAL, /* the same, but real */
    OUTPUT_STATISTICS, /* four elements */
} program_output;

/* One row's work on the host. Real numbers are held as complex ones. */
typedef struct host_row {
    int64_t length;
    double complex *x; /* the row, and with OPERAND_TAPS those after it; the result replaces it */
    double complex *y; /* y, or with OPERAND_BATCH its row; may be overwritten */
    const double complex *twiddles;
    double complex *scratch;
} host_row;

struct row_program {
    const char *name;
    ga_dtype dtype; /* of x, in single precision */
    int length;     /* of a row, unless the case's id gives another */
    program_operand operand;
    program_output output;
    void (*run)(ga_array *z, const ga_array *x, const ga_array *y);

    /* The reference is one of these: `total` gives an element that depends on every row. */
    void (*row)(const host_row *r);
    double complex (*total)(const bench_case *c, int64_t index);

    double extra_tolerance; /* in multiples of a transform's */
};

/* The rows of x that make one row of z. */
static inline int64_t program_span(const row_program *program)
{
    return program->operand == OPERAND_TAPS ? CHANNEL_TAPS : 1;
}

/* Ends with one that has no name. */
extern const row_program row_programs[];
