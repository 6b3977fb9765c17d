#include "lengths.h"

enum { LONGEST_SCANNED = 20000 };

/* A sample of longer rows, and common planes and volumes. */
static const char *const other_shapes[] = {
    "32768",     "44100",    "48000",       "59049",       "65536",       "78125",
    "100000",    "131072",   "262144",      "360000",      "524288",      "1000000",
    "1048576",   "4194304",  "128x128",     "200x200",     "256x256",     "300x300",
    "480x640",   "512x512",  "1000x1000",   "1024x1024",   "1080x1920",   "2048x2048",
    "4096x4096", "64x64x64", "100x100x100", "128x128x128", "256x256x256",
};

bool length_case(int index, int64_t bytes, bench_case *c)
{
    const char *transform = index % 2 ? "rfft" : "fft";
    size_t left = (size_t)index / 2;
    char id[sizeof c->id];
    for (int length = 2; length <= LONGEST_SCANNED; length++) {
        if (is_smooth(length, 7) && left-- == 0) {
            snprintf(id, sizeof id, "%s-%d", transform, length);
            return family_case(id, bytes, c);
        }
    }
    if (left >= sizeof other_shapes / sizeof *other_shapes)
        return false;
    snprintf(id, sizeof id, "%s-%s", transform, other_shapes[left]);
    return family_case(id, bytes, c);
}
