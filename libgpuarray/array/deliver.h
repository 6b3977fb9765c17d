/* Handing text to a caller, as snprintf does. */
#pragma once

#include "base/text.h"

/* Frees a text whose making ended with `status`, after copying what fits into the caller's buffer.
 * Returns its whole length; on failure -1, with an empty string in the buffer. */
int64_t ga_text_deliver(ga_text *text, ga_status status, char *buffer, size_t size);
