#include "base/options.h"

#include "support/support.h"

typedef struct versions {
    size_t struct_size;
    int64_t first, second;
} versions;

enum { FIRST_VERSION = offsetof(versions, second) };

TestSuite(options, .init = silence_errors);

Test(options, that_an_older_caller_lacks_are_zero)
{
    versions read = {1, 1, 1};
    assert_ok(ga_options_read(&read, sizeof read, &(versions){FIRST_VERSION, 5, 6}));
    cr_assert(read.first == 5 && read.second == 0);
    assert_ok(ga_options_read(&read, sizeof read, NULL));
    cr_assert_eq(read.first, 0);
}

Test(options, of_a_newer_caller_must_be_unset)
{
    versions read = {.second = 7};
    assert_ok(ga_options_read(&read, FIRST_VERSION, GA_OPTS_(versions, .first = 5)));
    cr_assert(read.first == 5 && read.second == 7);
    ga_options_read(&read, FIRST_VERSION, GA_OPTS_(versions, .second = 6));
    assert_failed(GA_ERR_UNSUPPORTED, "is set");
}

Test(options, need_their_size)
{
    versions read;
    ga_options_read(&read, sizeof read, &(versions){.first = 5});
    assert_failed(GA_ERR_ARGUMENT, "struct_size is 0");
    ga_options_read(&read, sizeof read, &(versions){.struct_size = SIZE_MAX});
    assert_failed(GA_ERR_ARGUMENT, "struct_size");
}
