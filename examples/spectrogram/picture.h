/* The picture: the spectrogram, its Welch spectrum beside it, and a colour bar. */
#pragma once

#include "audio.h"
#include "pipeline.h"

enum { PLOT_WIDTH = 1200 };

/* Decibels from the top of the colour bar to its foot. */
#define LEVEL_RANGE 80.0

/* The pipeline's results, on the host. */
typedef struct spectrogram {
    const audio *sound;
    framing plan;
    float *image;
    float welch[MAX_FRAME / 2 + 1];
} spectrogram;

/* The level at the foot of the colour bar. Anything lower is drawn as that. */
double lowest_level(const spectrogram *s);

/* Writes a PNG file, or prints why not. */
bool picture_save(const spectrogram *s, const char *title, const char *path);
