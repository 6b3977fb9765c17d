#include "support/support.h"

TestSuite(own_failure, .init = silence_errors);

static void count(ga_status status, const char *message, void *calls)
{
    *(int *)calls += status == GA_ERR_SHAPE && strcmp(message, "solve: 3 rows") == 0;
}

Test(own_failure, reaches_the_handler_the_scope_and_the_next_call)
{
    int calls = 0;
    ga_set_error_handler(count, &calls);
    const ga_scope scope = ga_scope_begin();
    cr_assert_eq(ga_set_error(GA_ERR_SHAPE, "solve", "%d rows", 3), GA_ERR_SHAPE);
    cr_assert_null(ga_abs(GA_NEW, NULL));
    cr_assert_eq(ga_scope_end(scope), GA_ERR_SHAPE);
    cr_assert_eq(calls, 1);
    assert_failed(GA_ERR_SHAPE, "solve: 3 rows");
}

Test(own_failure, may_quote_the_last_one)
{
    ga_set_error(GA_ERR_IO, "read", "no file");
    ga_set_error(GA_ERR_FORMAT, "parse", "because %s", ga_last_error());
    assert_failed(GA_ERR_FORMAT, "parse: because read: no file");
}

Test(own_failure, needs_a_status_and_a_call)
{
    cr_assert_eq(ga_set_error(GA_OK, "solve", "fine"), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "ga_set_error: it takes a status other than GA_OK");
    cr_assert_eq(ga_set_error(GA_ERR_IO, NULL, "nameless"), GA_ERR_ARGUMENT);
}

Test(own_failure, shows_its_control_characters)
{
    ga_set_error(GA_ERR_IO, "read", "\"%s\" is missing\n\tsee above\r", "a\r\n\tb\033\177\xc3\xa9");
    assert_failed(GA_ERR_IO, "\"a\\r\\n\\tb\\x1b\\x7f\xc3\xa9\" is missing\n\tsee above\\r");
    ga_set_error(GA_ERR_BUILD, "build", "missing \"\n\t^");
    assert_failed(GA_ERR_BUILD, "missing \"\n\t^");

    char bells[2000] = "";
    memset(bells, '\a', sizeof bells - 1);
    ga_set_error(GA_ERR_IO, "read", "%s", bells);
    cr_assert_lt(strlen(ga_last_error()), 4096);
    assert_failed(GA_ERR_IO, "...");
}
