/* Arrays as text, laid out as NumPy prints them, whatever the locale. Of an array with more than
 * 1000 elements, only the first and last three along each axis are shown, and only those are read.
 * These wait, and take recipes too. */
#pragma once

#include <stdio.h>

#include <gpuarray/error.h>

#define GA_MAX_PRINTED (1 << 20) /* elements shown, which only many axes can exceed */

/* Writes the text and a newline. */
GA_API ga_status ga_print(FILE *stream, const ga_array *a);

/* Like snprintf, writes at most `size` bytes, the terminator among them, and returns the length of
 * the whole text; -1 on failure. */
GA_API int64_t ga_format(char *buffer, size_t size, const ga_array *a);
