/* For tests of the public array functions. Each runs in a scope, with `queue` open. */
#pragma once

#include <math.h>

#include "base/integer.h"
#include "support/support.h"

extern ga_queue *queue;
void open_fixture(void);
void close_fixture(void);
#define ARRAY_SUITE(name) TestSuite(name, .init = open_fixture, .fini = close_fixture)

/* Real numbers, or the parts of complex ones in turn. */
typedef struct numbers {
    const double *v;
    int n;
} numbers;
#define NUMBERS(...) ((numbers){(double[]){__VA_ARGS__}, GA_LENGTH(((double[]){__VA_ARGS__}))})

/* These are cast on the host, and so build no kernel. */
#define array_of(q, dtype, shape, ...) array_of_numbers(q, dtype, shape, NUMBERS(__VA_ARGS__))
#define vector_of(q, dtype, ...) array_of(q, dtype, GA_SHAPE(-1), __VA_ARGS__)
ga_array *array_of_numbers(ga_queue *q, ga_dtype dtype, ga_ints shape, numbers values);
ga_array *counted(ga_queue *q, ga_dtype dtype, ga_ints shape); /* the numbers 0, 1, 2, ... */
ga_array *noise(ga_queue *q, ga_dtype dtype, ga_ints shape);   /* of random_data */

/* The elements, read without a cast on the device; to be freed. */
double *numbers_in(const ga_array *a);

/* `form` is the dtype and the shape, such as "i32 (2, 3)". No failure may be unhandled. */
#define assert_form(a, form) assert_form_at(__FILE__, __LINE__, a, form)
void assert_form_at(const char *file, int line, const ga_array *a, const char *form);

/* Asserts the form and the elements: exactly, or within 1e-6 of their size. NaN equals NaN. The
 * last takes a recipe, and computes it on the host. */
#define assert_array(a, form, ...) assert_numbers(a, form, EXACTLY, __VA_ARGS__)
#define assert_near(a, form, ...) assert_numbers(a, form, NEARLY, __VA_ARGS__)
#define assert_means(a, form, ...) assert_numbers(a, form, ON_HOST, __VA_ARGS__)
typedef enum comparing { EXACTLY, NEARLY, ON_HOST } comparing;
#define assert_numbers(a, form, how, ...) \
    assert_numbers_at(__FILE__, __LINE__, a, form, how, NUMBERS(__VA_ARGS__))
void assert_numbers_at(const char *file, int line, const ga_array *a, const char *form,
                       comparing how, numbers expected);

/* Asserts that a call returns NULL, with this failure. */
#define assert_refused(call, status, fragment) \
    do {                                       \
        cr_assert_null(call);                  \
        assert_failed(status, fragment);       \
    } while (0)

/* The launches since the last call. */
int64_t new_launches(void);
