#include "harness.h"

static const double tolerance = 1e-6;

/* The forward transform against that of the whole array on one device, and the inverse against the
 * input. A real field takes the real transforms. */
static void check_pair(const field *signal, ga_ints space_axes, ga_ints wave_axes, ga_ints axes,
                       ga_fft_norm norm)
{
    const ga_scope scope = ga_scope_begin();
    const bool real = signal->dtype < GA_C64;
    const ga_fft_opts *whole = GA_FFT_OPTS(.axes = axes.v ? axes : GA_ALL_AXES, .norm = norm);
    const field spectrum = field_of_rank_0(
        rank == 0 ? (real ? ga_rfft : ga_fft)(GA_NEW, upload(signal), whole) : NULL);

    const ga_mpi_split *space = split_of(shape_of(signal), space_axes);
    const ga_mpi_split *waves = split_of(shape_of(&spectrum), wave_axes);
    const ga_mpi_fft_opts *options = GA_MPI_FFT_OPTS(.axes = axes, .norm = norm);
    const ga_array *a = upload_part(signal, space);
    const ga_array *forward = (real ? ga_mpi_rfft : ga_mpi_fft)(GA_NEW, waves, a, space, options);
    const ga_array *back =
        (real ? ga_mpi_irfft : ga_mpi_ifft)(GA_NEW, space, forward, waves, options);
    expect_field(a, own_part(signal, space), 0);
    expect_field(forward, own_part(&spectrum, waves), tolerance);
    expect_field(back, own_part(signal, space), tolerance);
    expect(ga_scope_end(scope) == GA_OK);
}

void check_basic_transform(void)
{
    name_case("a 2-d transform");
    const field signal = random_field(GA_C64, GA_SHAPE(11, 11));
    check_pair(&signal, GA_AXES(0), GA_AXES(1), (ga_ints){0}, GA_NORM_ORTHO);
}

static void check_in_place(void)
{
    const field signal = random_field(GA_C64, GA_SHAPE(12, 12));
    const ga_mpi_split *rows = split_of(shape_of(&signal), GA_AXES(0));
    const ga_mpi_split *columns = split_of(shape_of(&signal), GA_AXES(1));
    ga_array *a = upload_part(&signal, rows);
    const ga_array *expected = ga_mpi_fft(GA_NEW, columns, a, rows, NULL);

    name_case("a transform in place");
    ga_array *spectrum = ga_reshape(a, ga_mpi_part_shape(columns));
    expect(ga_mpi_fft(spectrum, columns, a, rows, NULL) == spectrum);
    expect(ga_compare(spectrum, expected, GA_CHECK_OPTS(.l2 = tolerance)) == GA_OK);

    name_case("an inverse in place, of a recipe");
    ga_mpi_ifft(a, rows, ga_copy(GA_LAZY, spectrum), columns, NULL);
    expect_field(a, own_part(&signal, rows), tolerance);
}

/* Real input to a complex transform, which the first stop only casts. */
static void check_promotion(void)
{
    name_case("a complex transform of reals");
    const field signal = random_field(GA_F32, GA_SHAPE(5, 5));
    const ga_mpi_split *rows = split_of(shape_of(&signal), GA_AXES(0));
    const field spectrum = field_of_rank_0(
        rank == 0 ? ga_fft(GA_NEW, upload(&signal), GA_FFT_OPTS(.axes = GA_AXES(0))) : NULL);
    expect_field(ga_mpi_fft(GA_NEW, rows, upload_part(&signal, rows), rows,
                            GA_MPI_FFT_OPTS(.axes = GA_AXES(0))),
                 own_part(&spectrum, rows), tolerance);
}

void check_transforms(void)
{
    /* Few lengths, as each needs kernels. On four ranks, some parts of the spectra are empty. */
    const ga_ints square = GA_SHAPE(5, 5), cube = GA_SHAPE(5, 5, 5), all = {0};
    const ga_ints pencils = GA_AXES(0, 1), slabs = GA_AXES(0);
    const struct {
        ga_dtype dtype;
        ga_ints shape, space, waves, axes;
    } cases[] = {
        {GA_C64, cube, slabs, GA_AXES(1), all},
        {GA_C64, cube, slabs, slabs, all},
        {GA_C64, cube, pencils, GA_AXES(1, 2), all},
        {GA_C64, cube, pencils, pencils, all},
        {GA_C64, square, pencils, pencils, all},
        {GA_C64, cube, GA_AXES(1), GA_AXES(2), GA_AXES(1, 2)},
        {GA_F32, cube, slabs, GA_AXES(1), all},
        {GA_F32, cube, slabs, slabs, all},
        {GA_F32, cube, pencils, GA_AXES(1, 2), all},
        {GA_F32, cube, GA_AXES(1, 2), pencils, all},
        {GA_F32, square, slabs, GA_AXES(1), all},
        {GA_F32, GA_SHAPE(10, 5), slabs, slabs, GA_AXES(1, 0)},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        name_case("transform %d", i);
        const field signal = random_field(cases[i].dtype, cases[i].shape);
        check_pair(&signal, cases[i].space, cases[i].waves, cases[i].axes, (ga_fft_norm)(i % 3));
    }
    check_in_place();
    check_promotion();
}
