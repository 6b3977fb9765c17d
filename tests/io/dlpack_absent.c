#include "support/support.h"

Test(dlpack, a_build_without_it_says_how_to_get_it)
{
    silence_errors();
    cr_assert_null(ga_to_dlpack(NULL));
    assert_failed(GA_ERR_UNSUPPORTED, "libdlpack-dev");
    cr_assert_null(ga_from_dlpack(NULL, NULL));
    assert_failed(GA_ERR_UNSUPPORTED, "libdlpack-dev");
}
