#include "font.h"

#include <math.h>
#include <string.h>

enum { BASELINE = 3, CAP_HEIGHT = 10, CURVE_STEPS = 8, MAX_STROKE_POINTS = 128 };

static const double letter_gap = 2.6, space_width = 5, pen_width = 1.15;

/* A point is two hex digits, x then y. Descenders reach down to y = 0, letters stand on 3, small
 * ones reach a and capitals d. The pen moves from point to point, bends towards one marked with ~,
 * and lifts at a space. */
static const char *const glyphs[128] = {
    ['!'] = "0d06 03",
    ['"'] = "0d0a 3d3a",
    ['#'] = "3d13 7d53 1a8a 0676",
    ['$'] = "6b~5c3c~0c0a~0838~6866~6434~1405 3e32",
    ['%'] = "8d03 1d~0d0b~0919~393b~3d1d 77~5755~5373~8385~8777",
    ['&'] = "8329~1a1b~1d3d~5d5b~5a28~0705~0333~6388",
    ['\''] = "0d0a",
    ['('] = "2e~0b08~0421",
    [')'] = "0e~2b28~2401",
    ['*'] = "2d28 0c49 094c",
    ['+'] = "0868 3b35",
    [','] = "1401",
    ['-'] = "0747",
    ['.'] = "03",
    ['/'] = "5d02",
    ['0'] = "3d~0d0907~0333~636769~6d3d",
    ['1'] = "1b4d43",
    ['2'] = "0b~1d3d~6d6a~69470363",
    ['3'] = "0c~1d3d~6d6b~683828 38~6866~6333~1304",
    ['4'] = "535d0676",
    ['5'] = "6d1d08~1939~6966~6333~1304",
    ['6'] = "5d4d~0d0706~0333~6366~6939~0906",
    ['7'] = "0d6d23",
    ['8'] = "38~080b~0d3d~6d6b~6838~0806~0333~6366~6838",
    ['9'] = "1323~63696a~6d3d~0d0a~0737~676a",
    [':'] = "09 03",
    [';'] = "19 1401",
    ['<'] = "6b0865",
    ['='] = "0969 0666",
    ['>'] = "0b6805",
    ['?'] = "0c~1d3d~5d5b~5a39~2826 23",
    ['@'] = "6966~6575~9598~9c5c~0c07~0252 68~6949~3937~3545~6567",
    ['A'] = "034d83 1676",
    ['B'] = "084838~686b~6d3d0d0343~7376~7848",
    ['C'] = "8b~7d4d~0d08~0343~7385",
    ['D'] = "0d3d~8d88~8333030d",
    ['E'] = "6d0d0363 0858",
    ['F'] = "6d0d03 0858",
    ['G'] = "8b~7d4d~0d08~0343~838757",
    ['H'] = "0d03 7d73 0878",
    ['I'] = "0d03",
    ['J'] = "5d56~5323~1304",
    ['K'] = "0d03 7d06 3973",
    ['L'] = "0d0363",
    ['M'] = "030d55ada3",
    ['N'] = "030d737d",
    ['O'] = "4d~0d08~0343~8388~8d4d",
    ['P'] = "030d4d~7d7a~774707",
    ['Q'] = "4d~0d08~0343~8388~8d4d 5582",
    ['R'] = "030d4d~7d7a~774707 4773",
    ['S'] = "6c~5d3d~0d0b~0938~6766~6333~1304",
    ['T'] = "0d8d 4d43",
    ['U'] = "0d07~0343~83878d",
    ['V'] = "0d438d",
    ['W'] = "0d336c93cd",
    ['X'] = "0d73 7d03",
    ['Y'] = "0d478d 4743",
    ['Z'] = "0d7d0373",
    ['['] = "2e0e0121",
    ['\\'] = "0d52",
    [']'] = "0e2e2101",
    ['^'] = "0a3d6a",
    ['_'] = "0161",
    ['`'] = "0d2b",
    ['a'] = "19~2a3a~6a6763 6737~0705~0323~5365",
    ['b'] = "0d03 07~0a3a~6a6766~6333~0306",
    ['c'] = "59~4a3a~0a0706~0333~4354",
    ['d'] = "6d63 67~6a3a~0a0706~0333~6366",
    ['e'] = "0767~6a3a~0a0706~0333~5364",
    ['f'] = "4d~1d1b13 0a4a",
    ['g'] = "6a63~6030~2011 67~6a3a~0a0706~0333~6366",
    ['h'] = "0d03 07~0a3a~6a6763",
    ['i'] = "0a03 0d",
    ['j'] = "2a22~2000 2d",
    ['k'] = "0d03 5a05 2753",
    ['l'] = "0d03",
    ['m'] = "0a03 07~0a3a~5a5753 57~5a8a~aaa7a3",
    ['n'] = "0a03 07~0a3a~6a6763",
    ['o'] = "3a~0a0706~0333~636667~6a3a",
    ['p'] = "0a00 07~0a3a~6a6766~6333~0306",
    ['q'] = "6a60 67~6a3a~0a0706~0333~6366",
    ['r'] = "0a03 07~0a3a",
    ['s'] = "59~4a2a~0a08~0727~5755~5323~1304",
    ['t'] = "1c15~1343 0a4a",
    ['u'] = "6a63 66~6333~03060a",
    ['v'] = "0a336a",
    ['w'] = "0a235a83aa",
    ['x'] = "0a63 6a03",
    ['y'] = "0a33 6a33~2000",
    ['z'] = "0a5a0353",
    ['{'] = "3e~1e1c19~1808~181713~1131",
    ['|'] = "0e01",
    ['}'] = "0e~2e2c29~2838~282723~2101",
    ['~'] = "07~1938~5769",
};

/* Takes one character from the text, and returns its glyph, or NULL for a space. */
static const char *next_glyph(const char **text)
{
    static const char latin_1[] =
        "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";
    const unsigned char *start = (const unsigned char *)*text, *end = start + 1;
    while ((*end & 0xc0) == 0x80)
        end++;
    const unsigned char *next = end; /* past combining accents, which macOS puts in names */
    while (next[0] == 0xcc && (next[1] & 0xc0) == 0x80)
        next += 2;
    *text = (const char *)next;
    if (*start == 0xc3 && end - start == 2)
        return glyphs[(unsigned char)latin_1[start[1] & 0x3f]];
    return glyphs[*start < 128 ? *start : '?'];
}

static point read_point(const char *digits)
{
    static const char hex[] = "0123456789abcdef";
    return (point){(double)(strchr(hex, digits[0]) - hex), (double)(strchr(hex, digits[1]) - hex)};
}

/* Turns the glyph's next stroke into points, and returns how many there are. */
static int next_stroke(const char **glyph, point path[MAX_STROKE_POINTS])
{
    const char *code = *glyph;
    int count = 1;
    for (path[0] = read_point(code), code += 2; *code && *code != ' '; code += 2) {
        if (*code != '~') {
            path[count++] = read_point(code);
            continue;
        }
        /* A conic whose weight makes a right-angled bend nearly a quarter circle. */
        const point from = path[count - 1], bend = read_point(code + 1), to = read_point(code + 3);
        for (int step = 1; step <= CURVE_STEPS; step++) {
            const double t = (double)step / CURVE_STEPS;
            const double a = (1 - t) * (1 - t), b = 1.5 * t * (1 - t), c = t * t;
            path[count++] = (point){(a * from.x + b * bend.x + c * to.x) / (a + b + c),
                                    (a * from.y + b * bend.y + c * to.y) / (a + b + c)};
        }
        code += 3;
    }
    *glyph = *code ? code + 1 : code;
    return count;
}

static double advance(const char *glyph)
{
    if (!glyph)
        return space_width;
    double right = 0;
    while (*glyph) {
        point path[MAX_STROKE_POINTS];
        for (int count = next_stroke(&glyph, path); count > 0; count--)
            right = fmax(right, path[count - 1].x);
    }
    return right + letter_gap;
}

double text_width(const char *text, double size)
{
    double width = -letter_gap;
    while (*text)
        width += advance(next_glyph(&text));
    return width * size / CAP_HEIGHT;
}

void draw_text(canvas *page, point at, const char *text, text_style style)
{
    const double scale = style.size / CAP_HEIGHT;
    double start = -style.anchor * text_width(text, style.size);
    while (*text) {
        const char *glyph = next_glyph(&text);
        for (const char *strokes = glyph; strokes && *strokes;) {
            point path[MAX_STROKE_POINTS];
            const int count = next_stroke(&strokes, path);
            for (int i = 0; i < count; i++) {
                const double along = start + scale * path[i].x;
                const double up = scale * (path[i].y - BASELINE - CAP_HEIGHT / 2.0);
                path[i] = style.upward ? (point){at.x - up, at.y - along}
                                       : (point){at.x + along, at.y - up};
            }
            const double dot = count == 1 ? 1.5 : 1;
            canvas_stroke(page, path, count, dot * pen_width * scale, style.ink);
        }
        start += scale * advance(glyph);
    }
}
