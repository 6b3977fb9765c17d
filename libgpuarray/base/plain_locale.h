/* Puts this thread in the C locale for a while, so that numbers have a decimal point. */
#pragma once

#include <locale.h>

/* Gives the locale to go back to, or 0 if memory is short and nothing has changed. */
static inline locale_t ga_enter_plain_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static inline void ga_leave_plain_locale(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}
