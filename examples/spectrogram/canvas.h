/* A picture in memory. x runs right and y down, in pixels; what falls outside is dropped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CANVAS_WIDTH = 1600, CANVAS_HEIGHT = 700 };

typedef struct colour {
    uint8_t red, green, blue;
} colour;

typedef struct canvas {
    colour pixels[CANVAS_HEIGHT][CANVAS_WIDTH];
} canvas;

typedef struct box {
    int left, top, width, height;
} box;

typedef struct point {
    double x, y;
} point;

void canvas_fill(canvas *page, box area, colour ink);

/* A smooth line of the given width through `count` points, at least one. */
void canvas_stroke(canvas *page, const point *path, int count, double width, colour ink);

/* Writes a PNG file, or prints why not. */
bool canvas_save(const canvas *page, const char *path);
