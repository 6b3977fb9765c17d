/* Clang prints a line such as "4 warnings generated." to the process's stderr, and PoCL takes no
 * option that stops that and keeps the warnings in the log. */
#pragma once

#include <stdio.h>

typedef struct ga_hush {
    FILE *held; /* what is written to stderr meanwhile; NULL if that could not be arranged */
    int real_stderr;
} ga_hush;

/* Between these calls, all that the process writes to stderr is held back. The second passes it on,
 * but for those counts. They delay other threads' messages, so use them only around a build that
 * cannot have -w. One thread at a time is between them. They never fail. */
ga_hush ga_hush_begin(void);
void ga_hush_end(ga_hush hush);
