#pragma once

#include <stdbool.h>
#include <stdio.h>

#ifndef PROGRAM
#define PROGRAM "spectrogram"
#endif

/* Prints a line to stderr, from a literal format and its values, and is false. */
#define COMPLAIN(...) (fprintf(stderr, PROGRAM ": " __VA_ARGS__), fputc('\n', stderr), false)
