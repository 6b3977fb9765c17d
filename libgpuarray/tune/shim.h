/* Calling a C function of any prototype. A shim is compiled with it, which takes a list of
 * addresses and makes the call, so the compiler checks and converts each argument. */
#pragma once

#include "custom/module.h"
#include "layout/dtype.h"

#define GA_SHIM_NAME "ga_shim_"
typedef void ga_shim(void *const *addresses);

/* Finds the function's definition in `text`, which the entry then borrows. Of its parameters only
 * the names are read, and whether each is a pointer to const: the rest is taken from `args`. */
ga_status ga_shim_read_entry(ga_entry *entry, const char *name, const char *text, ga_args args);

void ga_shim_write(ga_text *source, const char *name, ga_args args);

/* The addresses are those of host buffers, and of the numbers as they are put in `numbers`. */
void ga_shim_bind(void **addresses, ga_number *numbers, ga_args args);
