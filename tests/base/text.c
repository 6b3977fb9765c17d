#include "base/text.h"

#include "support/support.h"

Test(text, stays_in_its_array_until_it_outgrows_it)
{
    char array[8];
    ga_text text = GA_TEXT_IN(array);
    ga_text_add(&text, "1234567");
    cr_assert_eq(text.bytes, array);

    ga_text_format(&text, "%d", 89);
    cr_assert_neq(text.bytes, array);
    cr_assert_str_eq(text.bytes, "123456789");
    cr_assert_eq(text.length, 9);
    ga_text_free(&text);
}
