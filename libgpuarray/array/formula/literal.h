/* Python's number literals. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>

/* Reads the literal that `*text` begins with, and moves past it. The text is no longer than a
 * formula. `column` is for messages. */
ga_status ga_literal_read(const char **text, int column, ga_operand *number);
