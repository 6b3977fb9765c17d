#include <math.h>
#include <string.h>

#include "harness.h"

/* Against the same reduction of the whole array on one device. */
static void check_reduction(const field *whole, const ga_mpi_split *split, ga_reduction op,
                            const ga_reduce_opts *options)
{
    const ga_scope scope = ga_scope_begin();
    ga_reduce_opts keeping = *options;
    keeping.keepdims = true;
    const field all =
        field_of_rank_0(rank == 0 ? ga_reduce(GA_NEW, op, upload(whole), &keeping) : NULL);

    int64_t start[MAX_AXES], shape[MAX_AXES];
    for (int axis = 0; axis < whole->rank; axis++) {
        bool reduced = !options->axes.v;
        for (int i = 0; i < options->axes.n; i++)
            reduced |= options->axes.v[i] == axis;
        start[axis] = reduced ? 0 : ga_mpi_part_start(split).v[axis];
        shape[axis] = reduced ? 1 : ga_mpi_part_shape(split).v[axis];
    }
    const ga_array *got = ga_mpi_reduce(GA_NEW, op, upload_part(whole, split), split, options);
    const bool rounds = op < GA_REDUCE_MIN && all.dtype >= GA_F16;
    expect_field(got, part_of(&all, start, (ga_ints){shape, whole->rank}),
                 !rounds               ? 0
                 : all.dtype == GA_F16 ? 1e-3
                                       : 1e-5);
    const int dropped = options->keepdims ? 0 : options->axes.v ? options->axes.n : whole->rank;
    expect(ga_shape(got).n == whole->rank - dropped);
    expect(ga_scope_end(scope) == GA_OK);
}

void check_basic_reduction(void)
{
    name_case("a sum");
    const field whole = random_field(GA_C64, GA_SHAPE(11, 11));
    check_reduction(&whole, split_of(shape_of(&whole), GA_AXES(0)), GA_REDUCE_SUM,
                    GA_REDUCE_OPTS(.axes = GA_AXES(0)));
}

static void check_every_set_of_axes(void)
{
    const ga_ints splits[] = {GA_AXES(0), GA_AXES(0, 1), GA_AXES(GA_MPI_COPIES, 2)};
    const field whole = random_field(GA_F32, GA_SHAPE(7, 3, 9));
    for (int i = 0; i < LENGTH(splits); i++) {
        const ga_mpi_split *split = split_of(shape_of(&whole), splits[i]);
        for (int set = 0; set < 8; set++) {
            int64_t axes[3];
            int count = 0;
            for (int axis = 2; axis >= 0; axis--)
                if (set >> axis & 1)
                    axes[count++] = axis;
            name_case("sum of split %d over the set %d", i, set);
            check_reduction(&whole, split, GA_REDUCE_SUM,
                            GA_REDUCE_OPTS(.axes = {axes, count}, .keepdims = set % 3 == 0));
        }
    }
}

/* Columns with ties, NaNs, infinities and zeros, on different ranks. On four, one has no row. */
static void check_every_reduction(void)
{
    const float rows[3][7] = {{1, 5, 2, NAN, -INFINITY, 0, 0},
                              {4, 5, NAN, 3, -INFINITY, 0, -2},
                              {-2, 5, NAN, 9, -INFINITY, 0, -2}};
    field whole = random_field(GA_F32, GA_SHAPE(3, 7));
    memcpy(whole.bytes, rows, sizeof rows);
    const ga_mpi_split *split = split_of(shape_of(&whole), GA_AXES(0));
    for (ga_reduction op = GA_REDUCE_SUM; op <= GA_REDUCE_COUNT_NONZERO; op++) {
        name_case("reduction %d", op);
        const double correction = op == GA_REDUCE_STD;
        check_reduction(&whole, split, op,
                        GA_REDUCE_OPTS(.axes = GA_AXES(0), .correction = correction));
    }
}

/* Each rank's own product overflows or underflows. */
static void check_far_products(void)
{
    name_case("products whose parts are out of range");
    field whole = random_field(GA_F32, GA_SHAPE(80, 3));
    float(*rows)[3] = (float(*)[3])whole.bytes;
    for (int row = 0; row < 80; row++) {
        rows[row][0] = (float)row;
        rows[row][1] = row < 40 ? 0x1p100f : -0x1.1p-100f;
        rows[row][2] = row < 40 ? 0x1p-126f : 0x1p127f;
    }
    const ga_mpi_split *split = split_of(shape_of(&whole), GA_AXES(0));
    field expected = random_field(GA_F32, GA_SHAPE(3));
    memcpy(expected.bytes, (float[]){0, (float)pow(0x1.1p0, 40), 0x1p40f}, 3 * sizeof(float));
    expect_field(ga_mpi_reduce(GA_NEW, GA_REDUCE_PROD, upload_part(&whole, split), split,
                               GA_REDUCE_OPTS(.axes = GA_AXES(0))),
                 expected, 1e-5);
}

static void check_other_arrays(void)
{
    const ga_ints rows = GA_SHAPE(3, 7), first = GA_AXES(0);
    const struct {
        ga_reduction op;
        ga_dtype dtype, asked;
        ga_ints shape, split, axes;
    } cases[] = {
        {GA_REDUCE_SUM, GA_U8, GA_AUTO, rows, first, first},
        {GA_REDUCE_SUM, GA_I8, GA_I8, rows, first, first},
        {GA_REDUCE_MEAN, GA_F16, GA_AUTO, rows, first, first},
        {GA_REDUCE_VAR, GA_C64, GA_AUTO, rows, first, first},
        {GA_REDUCE_MIN, GA_U64, GA_AUTO, rows, first, first},
        {GA_REDUCE_MAX, GA_BOOL, GA_AUTO, rows, first, first},
        {GA_REDUCE_MAX, GA_C64, GA_AUTO, rows, first, first},
        {GA_REDUCE_ARGMAX, GA_F32, GA_AUTO, GA_SHAPE(5, 7), GA_AXES(1, 0), {0}},
        {GA_REDUCE_MEAN, GA_F32, GA_AUTO, GA_SHAPE(0, 7), first, first},
        {GA_REDUCE_MAX, GA_F32, GA_AUTO, GA_SHAPE(3, 0), first, first},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        name_case("reduction of array %d", i);
        const field whole = random_field(cases[i].dtype, cases[i].shape);
        check_reduction(&whole, split_of(cases[i].shape, cases[i].split), cases[i].op,
                        GA_REDUCE_OPTS(.axes = cases[i].axes, .dtype = cases[i].asked));
    }
}

/* The result takes several chunks, and its first would overwrite the terms of its last. */
static void check_overlap(void)
{
    name_case("a sum into its own input");
    const field whole = random_field(GA_F32, GA_SHAPE(8, 40));
    const ga_mpi_split *split = split_of(shape_of(&whole), GA_AXES(0));
    const ga_reduce_opts *options = GA_REDUCE_OPTS(.axes = GA_AXES(0));
    ga_array *a = upload_part(&whole, split);
    const field expected = field_of_rank_0(ga_mpi_reduce(GA_NEW, GA_REDUCE_SUM, a, split, options));
    ga_array *out = ga_slice(ga_reshape(a, GA_SHAPE(-1)), "20:60");
    expect_field(ga_mpi_reduce(out, GA_REDUCE_SUM, a, split, options), expected, 1e-6);
}

void check_reductions(void)
{
    check_every_set_of_axes();
    check_every_reduction();
    check_far_products();
    check_other_arrays();
    check_overlap();
}
