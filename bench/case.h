/* A case describes one piece of work, apart from whoever does it. */
#pragma once

#include <gpuarray/types.h>

enum { CASE_MAX_RANK = 4 };

/* x is the input, y the second operand and z the output. */
typedef enum work {
    WORK_COPY,      /* z = x */
    WORK_ADD,       /* z = x + y */
    WORK_TINY,      /* the same, so small that only the cost of a call counts */
    WORK_DESCRIBE,  /* the same by a user's kernel, which each call describes ten times */
    WORK_FILL,      /* z = FILL_VALUE */
    WORK_BROADCAST, /* z = x + y, where y is one row */
    WORK_REGION,    /* z[2:, 2:] = x[1:-1, 1:-1] */
    WORK_TRANSPOSE, /* z = transpose(x, axes) */
    WORK_STENCIL,   /* z = the 5-point Laplacian of x's interior */
    WORK_SUM,       /* z = sum(x, axes), over one axis or all */
    WORK_CUMSUM,    /* z = cumsum(x) */
    WORK_WAVE,      /* z = exp(-x * x) * sin(30 * x) + log10(x + 1) */
    WORK_FFT,       /* z = fftn(x, axes), where several axes are the last ones */
    WORK_RFFT,      /* z = rfftn(x, axes), likewise */
    WORK_IRFFT,     /* z = irfft(x) */
    WORK_CONVOLVE,  /* z = ifft(fft(x) * y), by real transforms if x is real */
    WORK_PSD,       /* z = sum(abs2(fft(x * y)), axis 0), likewise */
    WORK_CHECK,     /* the same as WORK_CONVOLVE, and then ga_check of z */
    WORK_UPLOAD,    /* z = x, from the host */
    WORK_DOWNLOAD,  /* z = x, to the host */
    WORK_PROGRAM,   /* one of programs.c */
    WORK_PRIMITIVE, /* one of primitives.c or filters.c */
} work;

#define FILL_VALUE 1.5

typedef struct array_type {
    ga_dtype dtype; /* GA_AUTO: there is no such array */
    int rank;
    int64_t shape[CASE_MAX_RANK];
} array_type;

typedef struct row_program row_program;
typedef struct primitive primitive;

typedef struct bench_case {
    char id[48];
    work work;
    array_type x, y, z;
    int64_t axes[CASE_MAX_RANK];
    int axis_count;
    bool pinned;                /* a transfer's host memory */
    const row_program *program; /* NULL but for WORK_PROGRAM */
    const primitive *primitive; /* NULL but for WORK_PRIMITIVE */
} bench_case;

/* A case before it has a size. */
typedef struct case_form {
    const char *id;
    work work;
    ga_dtype dtype;
    int rank;
    int64_t shape[CASE_MAX_RANK]; /* an axis of 0 grows until the input has its size */
    const char *axes;             /* one digit each */
    bool pinned, odd;             /* odd: every length moves to an odd one nearby */
    const row_program *program;
    const primitive *primitive;
} case_form;

/* The case of this form whose input has about `bytes` bytes. */
bench_case case_sized(const case_form *form, int64_t bytes);

const char *work_name(work kind);
bool work_is_transfer(work kind);
bool work_is_tiny(work kind);
bool work_convolves(work kind);

/* The bytes moved if each input is read once and each output written once. */
int64_t case_bytes(const bench_case *c);

bool dtype_is_complex(ga_dtype dtype);
bool dtype_is_double(ga_dtype dtype);
bool dtype_is_integer(ga_dtype dtype);

bool is_smooth(int64_t length, int greatest_prime);

array_type vector_type(ga_dtype dtype, int64_t length);
int64_t type_size(const array_type *type);
size_t type_bytes(const array_type *type);
int64_t type_stride(const array_type *type, int64_t axis); /* in elements, in C order */
int64_t type_row_length(const array_type *type);
