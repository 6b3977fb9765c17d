#pragma once

#include <gpuarray/error.h>

/* Reads an environment variable that is 1 or 0. One that is unset or empty is off. */
ga_status ga_read_switch(const char *variable, bool *is_on);
