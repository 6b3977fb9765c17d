#include "base/hush.h"

#include "support/support.h"

TestSuite(hush, .init = cr_redirect_stderr);

Test(hush, drops_the_counts_of_warnings_and_nothing_else)
{
    fputs("1 warning generated.\n", stderr);
    const ga_hush hush = ga_hush_begin();
    fputs("4 warnings generated.\n2 warnings were heeded\n1 warning and 2 errors generated.\nand ",
          stderr);
    ga_hush_end(hush);
    fputs("after\n", stderr);
    cr_assert_stderr_eq_str("1 warning generated.\n2 warnings were heeded\nand after\n");
}
