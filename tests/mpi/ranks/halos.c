#include <string.h>

#include "harness.h"

typedef struct halo_case {
    ga_ints axes, widths;
    bool periodic[MAX_AXES];
} halo_case;

/* Element by element, from the whole. `outside` is each byte past an edge. */
static field padded_part(const field *whole, const ga_mpi_split *split, const halo_case *c,
                         int outside)
{
    field padded = own_part(whole, split);
    for (int axis = 0; axis < whole->rank; axis++)
        padded.shape[axis] += 2 * c->widths.v[axis % c->widths.n];
    const size_t element = ga_dtype_size(whole->dtype);
    for (int64_t i = 0; i < size_of(&padded); i++) {
        int64_t at = 0, stride = 1, rest = i;
        bool inside = true;
        for (int axis = whole->rank - 1; axis >= 0; axis--) {
            const int64_t extent = whole->shape[axis];
            int64_t index = ga_mpi_part_start(split).v[axis] + rest % padded.shape[axis] -
                            c->widths.v[axis % c->widths.n];
            if (c->periodic[axis])
                index = (index + extent) % extent;
            inside &= index >= 0 && index < extent;
            at += index * stride;
            rest /= padded.shape[axis];
            stride *= extent;
        }
        if (inside)
            memcpy(padded.bytes + i * element, whole->bytes + at * element, element);
        else
            memset(padded.bytes + i * element, outside, element);
    }
    return padded;
}

static void check_halo(const field *whole, const halo_case *c)
{
    const ga_scope scope = ga_scope_begin();
    const ga_mpi_split *split = split_of(shape_of(whole), c->axes);
    int64_t periodic[MAX_AXES];
    int count = 0;
    for (int axis = 0; axis < whole->rank; axis++)
        if (c->periodic[axis])
            periodic[count++] = axis;
    const ga_mpi_halo_opts *options = GA_MPI_HALO_OPTS(.periodic = {periodic, count});
    const ga_array *part = upload_part(whole, split);
    expect_field(ga_mpi_halo(GA_NEW, part, split, c->widths, count ? options : NULL),
                 padded_part(whole, split, c, 0), 0);

    /* In place, what lies past an edge stays. */
    const field expected = padded_part(whole, split, c, 7);
    field before = expected;
    memset(before.bytes, 7, sizeof before.bytes);
    ga_array *out = upload(&before);
    ga_range ranges[MAX_AXES];
    for (int axis = 0; axis < whole->rank; axis++) {
        const int64_t width = c->widths.v[axis % c->widths.n];
        ranges[axis] = (ga_range){GA_RANGE_SLICE, width, expected.shape[axis] - width, 1};
    }
    const ga_array *interior =
        ga_copy(ga_slice_ranges(out, (ga_ranges){ranges, whole->rank}), part);
    expect(ga_mpi_halo(out, interior, split, c->widths, options) == out);
    expect_field(out, expected, 0);
    expect(ga_scope_end(scope) == GA_OK);
}

void check_basic_halo(void)
{
    name_case("a halo");
    const field whole = random_field(GA_C64, GA_SHAPE(11, 11));
    check_halo(&whole, &(halo_case){GA_AXES(0, 1), GA_INTS(2), {1, 1, 0}});
}

static void check_no_copy_in_place(void)
{
    name_case("a halo of no width, in place");
    const ga_mpi_split *split = split_of(GA_SHAPE(8, 8), GA_AXES(0));
    ga_array *a = ga_empty(queue, GA_C64, ga_mpi_part_shape(split));
    const int64_t launches = ga_counter(queue, GA_COUNT_LAUNCHES);
    expect(ga_mpi_halo(a, a, split, GA_INTS(0), NULL) == a);
    expect(ga_counter(queue, GA_COUNT_LAUNCHES) == launches);
}

void check_halos(void)
{
    /* On four ranks, slabs of axis 1 are narrower than the halo, and one is empty. */
    const halo_case cases[] = {
        {GA_AXES(0), GA_INTS(1), {0}},
        {GA_AXES(0), GA_INTS(1), {1, 1, 1}},
        {GA_AXES(0, 1), GA_INTS(2, 1, 0), {0}},
        {GA_AXES(0, 1), GA_INTS(2, 1, 1), {0, 1, 0}},
        {GA_AXES(0, 2), GA_INTS(1, 1, 2), {1, 1, 1}},
        {GA_AXES(1), GA_INTS(0, 3, 1), {0, 1, 0}},
        {GA_AXES(1), GA_INTS(1, 5, 0), {1, 0, 0}},
        {GA_AXES(GA_MPI_COPIES, 0), GA_INTS(1), {1, 0, 1}},
    };
    const field whole = random_field(GA_C64, GA_SHAPE(7, 3, 5));
    for (int i = 0; i < LENGTH(cases); i++) {
        name_case("halo %d", i);
        check_halo(&whole, &cases[i]);
    }
    check_no_copy_in_place();
}
