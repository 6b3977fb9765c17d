#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct audio {
    float *samples; /* (count, channels); full scale is 1 */
    int64_t count;
    int rate, channels;
} audio;

/* Reads any file that libsndfile can, or prints why not. Free `samples` either way. */
bool audio_read(audio *sound, const char *path);

/* Writes a WAV file of 16-bit samples, clipped to full scale, or prints why not. */
bool audio_write(const audio *sound, const char *path);
