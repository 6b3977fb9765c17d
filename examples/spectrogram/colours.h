#pragma once

#include <stdint.h>

typedef struct colour {
    uint8_t red, green, blue;
} colour;

/* A colour map from near black at 0, through violet, red and orange, to pale yellow at 1. Its
 * lightness rises evenly to the eye, so it also reads in grey and with colour blindness. */
colour heat_colour(double fraction);
