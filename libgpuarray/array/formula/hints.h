/* What to write in a formula instead of a habit from C or NumPy. */
#pragma once

#include "base/words.h"

/* An ending for a message, such as `: write "atan2"`. It is empty where there is no hint. */
typedef struct ga_hint {
    char text[96];
} ga_hint;

/* For a name that is no argument, constant or function. It lies in the formula's text. */
ga_hint ga_hint_for_name(ga_word name);

/* For a number that has letters after it. */
ga_hint ga_hint_for_suffix(ga_word number, ga_word suffix);

typedef struct ga_habit {
    const char *text, *instead;
} ga_habit;

/* The symbol of another language that `text` begins with, or NULL. */
const ga_habit *ga_foreign_symbol_at(const char *text);
