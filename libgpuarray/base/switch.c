#include "base/switch.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

ga_status ga_read_switch(const char *variable, bool *is_on)
{
    const char *setting = getenv(variable);
    *is_on = setting && strcmp(setting, "1") == 0;
    if (setting && *setting && !*is_on && strcmp(setting, "0") != 0)
        return ga_fail(GA_ERR_ARGUMENT, "%s is \"%.100s\": use 1 or 0", variable, setting);
    return GA_OK;
}
