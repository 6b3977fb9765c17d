#include "support/support.h"

Test(npz, a_build_without_libzip_says_how_to_get_it)
{
    silence_errors();
    cr_assert_null(ga_load_npz(NULL, "x.npz", NULL));
    assert_failed(GA_ERR_UNSUPPORTED, "libzip-dev");
    cr_assert_eq(ga_save_npz("x.npz", NULL, GA_ARGS(1), false), GA_ERR_UNSUPPORTED);
    assert_failed(GA_ERR_UNSUPPORTED, "libzip-dev");
}
