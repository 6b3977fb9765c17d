/* The cases of `gpuarray selftest`. Each is a recipe on arrays of noise, which ga_check judges. */
#pragma once

#include <gpuarray/gpuarray.h>

enum { MOST_CASE_AXES = 3 };

/* The recipe is the formula, and then the function or the reduction. Each may be left out. */
typedef struct selftest_case {
    const char *family, *name;
    ga_dtype dtype;                /* of the noise: reals lie between -1 and 1 */
    int64_t shape[MOST_CASE_AXES]; /* of the noise, and then zeros */
    const char *formula;           /* of two arrays of noise, `a` and `b` */
    ga_array *(*function)(const ga_array *a);
    ga_array *(*reduction)(ga_array *out, const ga_array *a, ga_ints axes); /* along axis 1 */
    bool restores_input; /* the function runs its kernels itself, and its recipe undoes them */
} selftest_case;

extern const selftest_case selftest_cases[];
extern const int selftest_case_count;

/* Its handles belong to the caller's scope. */
ga_status run_selftest_case(ga_queue *q, const selftest_case *test, ga_check_report *report);
