#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Prints a line to stderr, from a literal format and its values, and is false. */
#define COMPLAIN(...) (fprintf(stderr, "spectrogram: " __VA_ARGS__), fputc('\n', stderr), false)
