/* What the libFuzzer targets share. A target is NAME.c, which defines fuzz(); NAME.dict, its words;
 * and NAME.seeds, which has an input on each line, with the escapes of the shell's `printf %b`. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include <gpuarray/gpuarray.h>

#include "base/integer.h"

/* Gets one input, which it may change, in a block of just its size and a terminator. */
void fuzz(char *bytes, size_t size);

/* Aborts unless the condition holds, so that libFuzzer keeps the input. */
#define require(condition) ((condition) ? (void)0 : report_broken(__FILE__, __LINE__, #condition))
_Noreturn void report_broken(const char *file, int line, const char *condition);

/* Whether the status is GA_OK. Requires that, since the last such question, a failure was reported
 * once, with that status and a cause, and a success not at all. */
bool succeeded(ga_status status);

/* The same for a call that gives NULL when it fails. */
bool was_made(const void *result);
