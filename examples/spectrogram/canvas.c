#include "canvas.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include <png.h>

#include "complain.h"

static void blend(canvas *page, int x, int y, colour ink, double cover)
{
    if (x < 0 || x >= CANVAS_WIDTH || y < 0 || y >= CANVAS_HEIGHT)
        return;
    colour *pixel = &page->pixels[y][x];
    pixel->red = (uint8_t)lround(pixel->red + cover * (ink.red - pixel->red));
    pixel->green = (uint8_t)lround(pixel->green + cover * (ink.green - pixel->green));
    pixel->blue = (uint8_t)lround(pixel->blue + cover * (ink.blue - pixel->blue));
}

void canvas_fill(canvas *page, box area, colour ink)
{
    for (int y = area.top; y < area.top + area.height; y++)
        for (int x = area.left; x < area.left + area.width; x++)
            blend(page, x, y, ink, 1);
}

static double squared_distance(point p, point from, point to)
{
    const point along = {to.x - from.x, to.y - from.y}, off = {p.x - from.x, p.y - from.y};
    const double length = along.x * along.x + along.y * along.y;
    const double reach = length > 0 ? (off.x * along.x + off.y * along.y) / length : 0;
    const double t = reach < 0 ? 0 : reach > 1 ? 1 : reach;
    const point gap = {off.x - t * along.x, off.y - t * along.y};
    return gap.x * gap.x + gap.y * gap.y;
}

/* A pixel is covered by its distance from the whole path, so joints are not painted twice. */
void canvas_stroke(canvas *page, const point *path, int count, double width, colour ink)
{
    point low = path[0], high = path[0];
    for (int i = 1; i < count; i++) {
        low = (point){fmin(low.x, path[i].x), fmin(low.y, path[i].y)};
        high = (point){fmax(high.x, path[i].x), fmax(high.y, path[i].y)};
    }
    for (int y = (int)(low.y - width); y <= (int)(high.y + width); y++) {
        for (int x = (int)(low.x - width); x <= (int)(high.x + width); x++) {
            const point centre = {x + 0.5, y + 0.5};
            double nearest = INFINITY;
            for (int i = 0; i < count; i++) {
                const double squared = squared_distance(centre, path[i ? i - 1 : 0], path[i]);
                nearest = squared < nearest ? squared : nearest;
            }
            blend(page, x, y, ink, fmax(0, fmin(1, width / 2 + 0.5 - sqrt(nearest))));
        }
    }
}

bool canvas_save(const canvas *page, const char *path)
{
    _Static_assert(sizeof(colour) == 3, "pixels are packed as libpng reads them");
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = CANVAS_WIDTH,
        .height = CANVAS_HEIGHT,
        .format = PNG_FORMAT_RGB,
    };
    FILE *file = fopen(path, "wb");
    if (!file)
        return COMPLAIN("cannot write %s: %s", path, strerror(errno));
    errno = 0;
    const bool written = png_image_write_to_stdio(&image, file, false, page->pixels, 0, NULL);
    if (fclose(file) != 0 || !written)
        return COMPLAIN("cannot write %s: %s", path, errno ? strerror(errno) : image.message);
    return true;
}
