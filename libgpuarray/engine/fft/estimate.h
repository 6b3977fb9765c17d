/* How long a GPU takes over a kernel that has one transform. */
#pragma once

#include "engine/fft/method.h"

/* In milliseconds for 1 GiB of c64, if a group takes `passes` side by side `lines` times. */
double ga_fft_estimate(const ga_fft_passes *passes, int lines, const ga_fft_use *use);
