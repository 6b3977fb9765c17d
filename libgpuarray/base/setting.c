#include "base/setting.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/words.h"

/* strcasecmp() would depend on the locale. */
bool ga_setting_is(const ga_setting *setting, const char *word)
{
    const char *text = setting->text;
    while (*word && ga_lowered(*text) == *word) {
        text++;
        word++;
    }
    return !*text && !*word;
}

static ga_setting_kind kind_of(const ga_setting *setting)
{
    static const struct {
        const char *word;
        ga_setting_kind kind;
    } words[] = {
        {"", GA_SETTING_UNSET}, {"0", GA_SETTING_OFF},   {"false", GA_SETTING_OFF},
        {"no", GA_SETTING_OFF}, {"off", GA_SETTING_OFF}, {"none", GA_SETTING_OFF},
        {"1", GA_SETTING_ON},   {"true", GA_SETTING_ON}, {"yes", GA_SETTING_ON},
        {"on", GA_SETTING_ON},
    };
    for (int i = 0; i < GA_LENGTH(words); i++) {
        if (ga_setting_is(setting, words[i].word))
            return words[i].kind;
    }
    return GA_SETTING_TEXT;
}

void ga_read_setting(const char *variable, ga_setting *setting)
{
    const char *value = getenv(variable);
    snprintf(setting->text, sizeof setting->text, "%s", value ? ga_past_spaces(value) : "");
    for (size_t end = strlen(setting->text); end > 0 && !*ga_past_spaces(&setting->text[end - 1]);)
        setting->text[--end] = '\0';
    setting->kind = kind_of(setting);
}

ga_status ga_read_switch(const char *variable, bool *is_on)
{
    ga_setting setting;
    ga_read_setting(variable, &setting);
    *is_on = setting.kind == GA_SETTING_ON;
    if (setting.kind != GA_SETTING_TEXT)
        return GA_OK;
    return ga_fail(GA_ERR_ARGUMENT,
                   "%s is \"%.100s\": use 1, true, yes or on, or else 0, false, no or off",
                   variable, setting.text);
}

ga_status ga_read_path_setting(const char *variable, ga_setting *setting)
{
    ga_read_setting(variable, setting);
    if (setting->text[0] == '~')
        return ga_fail(
            GA_ERR_ARGUMENT,
            "%s is \"%.200s\", and only a shell expands the ~: write $HOME in its place, "
            "or ./~ for a name that begins with it",
            variable, setting->text);
    if (strlen(setting->text) == sizeof setting->text - 1)
        return ga_fail(GA_ERR_LIMIT, "%s is over %d bytes long", variable, PATH_MAX - 2);
    return GA_OK;
}
