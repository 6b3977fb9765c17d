#include "array/fixture.h"

#include <stdio.h>

#include "layout/layout.h"
#include "layout/value.h"
#include "support/cast.h"

ga_queue *queue;
static ga_scope scope;

void open_fixture(void)
{
    silence_errors();
    queue = open_queue();
    scope = ga_scope_begin();
}

void close_fixture(void)
{
    ga_scope_end(scope);
    ga_queue_free(queue);
}

static ga_dtype widest_like(ga_dtype dtype)
{
    return ga_dtype_is_complex(dtype) ? GA_C128 : GA_F64;
}

ga_array *array_of_numbers(ga_queue *q, ga_dtype dtype, ga_ints shape, numbers values)
{
    const int64_t count = ga_dtype_is_complex(dtype) ? values.n / 2 : values.n;
    void *data = calloc((size_t)count + 1, sizeof(ga_number));
    cr_assert_not_null(data);
    cast_elements(data, dtype, values.v, widest_like(dtype), count);
    ga_array *flat = ga_from_host(q, dtype, GA_SHAPE(count), data);
    ga_array *a = ga_reshape(flat, shape);
    ga_free(flat);
    free(data);
    cr_assert_not_null(a, "%s", ga_last_error());
    return a;
}

ga_array *counted(ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    int count = ga_dtype_is_complex(dtype) ? 2 : 1;
    for (int axis = 0; axis < shape.n; axis++)
        count *= (int)shape.v[axis];
    double *values = calloc((size_t)count + 1, sizeof *values);
    cr_assert_not_null(values);
    for (int i = 0; i < count; i++)
        values[i] = i;
    ga_array *a = array_of_numbers(q, dtype, shape, (numbers){values, count});
    free(values);
    return a;
}

ga_array *noise(ga_queue *q, ga_dtype dtype, ga_ints shape)
{
    ga_array *a = ga_empty(q, dtype, shape);
    void *data = random_data(dtype, ga_size(a));
    assert_ok(ga_write(a, data, (size_t)ga_size(a) * ga_dtype_size(dtype), GA_AUTO));
    free(data);
    return a;
}

static double *fetch(const ga_array *a, bool on_host)
{
    cr_assert_not_null(a, "%s", ga_last_error());
    const ga_dtype dtype = ga_dtype_of(a);
    const size_t count = (size_t)ga_size(a), bytes = count * ga_dtype_size(dtype);
    void *data = malloc(bytes + 1);
    double *values = calloc(2 * count + 1, sizeof *values);
    cr_assert(data && values);
    assert_ok(on_host ? ga_reference(data, bytes, dtype, a) : ga_read(data, bytes, dtype, a));
    cast_elements(values, widest_like(dtype), data, dtype, (int64_t)count);
    free(data);
    return values;
}

double *numbers_in(const ga_array *a)
{
    return fetch(a, false);
}

void assert_form_at(const char *file, int line, const ga_array *a, const char *form)
{
    cr_assert(a && ga_last_status() == GA_OK, "%s:%d: %s", file, line, ga_last_error());
    char actual[sizeof(ga_shape_string) + 8];
    snprintf(actual, sizeof actual, "%s %s", ga_dtype_name(ga_dtype_of(a)),
             ga_shape_text(ga_shape(a).n, ga_shape(a).v).text);
    cr_assert_str_eq(actual, form, "%s:%d: the array is %s, not %s", file, line, actual, form);
}

void assert_numbers_at(const char *file, int line, const ga_array *a, const char *form,
                       comparing how, numbers expected)
{
    assert_form_at(file, line, a, form);
    cr_assert_eq(expected.n, ga_size(a) * (ga_dtype_is_complex(ga_dtype_of(a)) ? 2 : 1),
                 "%s:%d: the test lists %d numbers", file, line, expected.n);
    double *values = fetch(a, how == ON_HOST);
    for (int i = 0; i < expected.n; i++) {
        const double got = values[i], want = expected.v[i];
        const double allowed = how == EXACTLY ? 0 : 1e-6 * fabs(want);
        cr_expect(got == want || fabs(got - want) <= allowed || (isnan(got) && isnan(want)),
                  "%s:%d: number %d is %.17g, not %.17g, in the %s style", file, line, i, got, want,
                  style_name(ga_queue_of(a)));
    }
    free(values);
}

int64_t new_launches(void)
{
    static int64_t seen;
    const int64_t before = seen;
    seen = ga_counter(queue, GA_COUNT_LAUNCHES);
    return seen - before;
}
