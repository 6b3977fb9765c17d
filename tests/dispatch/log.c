#include "dispatch/log.h"
#include "support/support.h"

static const char source[] = "one\n"
                             "#line 1 \"helper\"\n"
                             "three\n"
                             "#line 10 \"my kernel\"\n"
                             "five\n"
                             "six\n";

static void assert_relocated(const char *log, const char *expected)
{
    ga_text text = {0};
    ga_relocate_log(&text, log, source);
    cr_assert_str_eq(text.bytes, expected);
    ga_text_free(&text);
}

Test(build_log, takes_the_places_of_line_directives)
{
    assert_relocated("<kernel>:6:8: error: no z\nreturn z;\ninput.cl:3:1: note: here",
                     "my kernel:11:8: error: no z\nreturn z;\nhelper:1:1: note: here");
}

Test(build_log, keeps_other_places)
{
    const char *log = "<kernel>:1:2: error: early\nerror: helper:1:4: placed already\n";
    assert_relocated(log, log);
}
