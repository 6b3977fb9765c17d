#pragma once

#include <stdlib.h>

/* A program's one optional argument: `least` if there is none, and 0 unless it is in the range. */
static inline int size_argument(int argc, char **argv, int least, int most)
{
    if (argc < 2)
        return least;
    char *end;
    const long size = strtol(argv[1], &end, 10);
    return argc == 2 && !*end && size >= least && size <= most ? (int)size : 0;
}
