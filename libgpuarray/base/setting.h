/* The library's environment variables. White space around a value is dropped, such as the carriage
 * return of a script from Windows, and a variable that is then empty counts as unset. */
#pragma once

#include <limits.h>

#include <gpuarray/error.h>

typedef enum ga_setting_kind {
    GA_SETTING_UNSET,
    GA_SETTING_OFF,  /* 0, false, no, off or none, in any case */
    GA_SETTING_ON,   /* 1, true, yes or on */
    GA_SETTING_TEXT, /* anything else */
} ga_setting_kind;

typedef struct ga_setting {
    ga_setting_kind kind;
    char text[PATH_MAX]; /* one that fills this was cut */
} ga_setting;

void ga_read_setting(const char *variable, ga_setting *setting);

/* Whether the text is this lower-case word, in any case. */
bool ga_setting_is(const ga_setting *setting, const char *word);

/* For a variable that is on or off. One that is unset is off. */
ga_status ga_read_switch(const char *variable, bool *is_on);

/* For a variable whose text is a path. It refuses a ~ that no shell has expanded. */
ga_status ga_read_path_setting(const char *variable, ga_setting *setting);
