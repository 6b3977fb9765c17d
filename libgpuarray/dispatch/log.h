/* Build logs. */
#pragma once

#include "base/text.h"

/* Appends a log with its places given as the source's #line directives name them. The compilers of
 * NVIDIA and Oclgrind ignore those, and count through the whole source. */
void ga_relocate_log(ga_text *text, const char *log, const char *source);
