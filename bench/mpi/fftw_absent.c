#include <stddef.h>

#include "contender.h"

const contender *const peer_contender = NULL;
