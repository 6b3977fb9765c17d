#include <complex.h>

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "reference/dft.h"
#include "support/support.h"

static void assert_matches_fftw(int n)
{
    long double complex *ours = calloc(2 * (size_t)n, sizeof *ours), *theirs = ours + n;
    cr_assert_not_null(ours);
    fftwl_plan plan = fftwl_plan_dft_1d(n, theirs, theirs, FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < n; i++)
        ours[i] = theirs[i] = random_real() + random_real() * I;
    fftwl_execute(plan);
    assert_ok(ga_host_dft(ours, n));

    long double error = 0, size = 0;
    for (int i = 0; i < n; i++) {
        error = hypotl(error, cabsl(ours[i] - theirs[i]));
        size = hypotl(size, cabsl(theirs[i]));
    }
    cr_assert(error <= 2e-18L * size, "length %d is off by %Lg", n, error / size);
    fftwl_destroy_plan(plan);
    free(ours);
}

Test(dft, matches_fftw_at_every_short_length_and_at_awkward_long_ones)
{
    static const int lengths[] = {1009, 2048, 4096, 67 * 67, 3 * 67 * 71, 44100, 65537};
    for (int n = 1; n <= 200; n++)
        assert_matches_fftw(n);
    for (int i = 0; i < GA_LENGTH(lengths); i++)
        assert_matches_fftw(lengths[i]);
}

Test(dft, refuses_a_length_past_its_limit)
{
    silence_errors();
    cr_assert_eq(ga_host_dft(NULL, GA_MAX_HOST_DFT + 1), GA_ERR_LIMIT);
    assert_failed(GA_ERR_LIMIT, "4294967297");
}
