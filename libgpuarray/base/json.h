#pragma once

#include <stdio.h>

/* Writes any text as the inside of a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void ga_json_write_escaped(FILE *stream, const char *text);
