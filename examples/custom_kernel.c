/* Draws the Mandelbrot set with a kernel of its own, between built-in operations: they lay out the
 * points before it, and count its results after it. */
#include <stdio.h>

#include <gpuarray/gpuarray.h>

enum { ROWS = 25, COLUMNS = 78, LIMIT = 200 };

/* Each point takes as many steps as it needs, which no operation on whole arrays can do. */
static ga_kernel *describe_escape(void)
{
    return ga_kernel_new(
        GA_KERNEL_DESC(.name = "escape",
                       .params = "global int *steps, global const c64 *points, int limit",
                       .body = "size_t i = get_global_id(0);\n"
                               "c64 z = 0;\n"
                               "int n = 0;\n"
                               "for (; n < limit && z.real * z.real + z.imag * z.imag <= 4; n++)\n"
                               "    z = multiply_c64(z, z) + points[i];\n"
                               "steps[i] = n;\n"));
}

static ga_array *lay_out_points(ga_queue *q)
{
    ga_array *x = ga_linspace(GA_LAZY, q, GA_F32, -2.1, 0.7, COLUMNS, true);
    ga_array *y = ga_slice(ga_linspace(GA_LAZY, q, GA_F32, 1.15, -1.15, ROWS, true), ":, None");
    return ga_add(GA_LAZY, x, ga_multiply(GA_LAZY, y, ga_operand_complex(0, 1)));
}

static void draw(int32_t steps[ROWS][COLUMNS])
{
    static const char shades[] = "   ..::--==++**";
    const int last = (int)sizeof shades - 2;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            const int n = steps[row][column];
            putchar(n == LIMIT ? '@' : shades[n < last ? n : last]);
        }
        putchar('\n');
    }
}

int main(void)
{
    int32_t picture[ROWS][COLUMNS];
    int64_t inside;

    const ga_scope scope = ga_scope_begin();
    ga_queue *q = ga_queue_open(NULL);
    ga_kernel *escape = describe_escape();
    ga_array *steps = ga_empty(q, GA_I32, GA_SHAPE(ROWS, COLUMNS));
    ga_launch(escape, GA_LAUNCH_OPTS(.global = GA_INTS(ga_size(steps))),
              GA_ARGS(steps, lay_out_points(q), LIMIT));
    ga_read(picture, sizeof picture, GA_I32, steps);
    ga_read(&inside, sizeof inside, GA_I64,
            ga_sum(GA_NEW, ga_equal(GA_LAZY, steps, LIMIT), GA_ALL_AXES));

    const bool succeeded = ga_scope_end(scope) == GA_OK;
    if (succeeded) {
        draw(picture);
        printf("%d of %d points stay bounded, on %s\n", (int)inside, ROWS * COLUMNS,
               ga_device_name(ga_queue_device(q)));
    }
    ga_kernel_free(escape);
    ga_queue_free(q);
    return !succeeded;
}
