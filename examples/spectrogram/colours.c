/* The map is a spiral in Oklab, Björn Ottosson's perceptual colour space. */
#include "colours.h"

#include <math.h>
#include <stdbool.h>

/* Returns whether the colour is within sRGB's gamut. */
static bool oklab_to_linear(double lightness, double chroma, double hue, double rgb[3])
{
    const double a = chroma * cos(hue), b = chroma * sin(hue);
    const double l = pow(lightness + 0.3963378 * a + 0.2158038 * b, 3);
    const double m = pow(lightness - 0.1055613 * a - 0.0638542 * b, 3);
    const double s = pow(lightness - 0.0894842 * a - 1.2914855 * b, 3);
    rgb[0] = 4.0767417 * l - 3.3077116 * m + 0.2309699 * s;
    rgb[1] = -1.2684380 * l + 2.6097574 * m - 0.3413194 * s;
    rgb[2] = -0.0041961 * l - 0.7034186 * m + 1.7076147 * s;
    return fmin(rgb[0], fmin(rgb[1], rgb[2])) >= 0 && fmax(rgb[0], fmax(rgb[1], rgb[2])) <= 1;
}

static uint8_t encode_srgb(double linear)
{
    const double encoded =
        linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * encoded);
}

colour heat_colour(double fraction)
{
    const double lightness = 0.11 + 0.87 * fraction;
    const double hue = (265 + 205 * pow(fraction, 1.25)) * M_PI / 180;
    double chroma = 0.03 + 0.03 * fraction + 0.15 * sin(M_PI * fraction), rgb[3];
    while (!oklab_to_linear(lightness, chroma, hue, rgb))
        chroma *= 0.99;
    return (colour){encode_srgb(rgb[0]), encode_srgb(rgb[1]), encode_srgb(rgb[2])};
}
