/* The scan over lengths, which looks for a transform that is slower than its neighbours. */
#pragma once

#include "catalogue.h"

/* Each shape in turn, complex and then real. */
case_list length_case;
