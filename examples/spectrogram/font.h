/* A small font of pen strokes. Text is UTF-8; a letter of Latin-1 is drawn without its accent, and
 * any other character past ASCII as a question mark. */
#pragma once

#include "canvas.h"

typedef struct text_style {
    double size; /* a capital's height, in pixels */
    colour ink;
    double anchor; /* where the text hangs from its position: 0 its start, 0.5 centre, 1 end */
    bool upward;   /* turned to be read from below */
} text_style;

double text_width(const char *text, double size);

/* `at` is level with the middle of the capitals. */
void draw_text(canvas *page, point at, const char *text, text_style style);
