#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "catalogue.h"
#include "primitives.h"
#include "programs.h"

static void print_setting(const setting *run)
{
    printf("%s on %s\ninputs of %" PRId64 " MiB; clEnqueueCopyBuffer moves %.1f GB/s\n\n",
           subject.name, run->on->name, run->input_bytes >> 20, run->copy_rate / 1e9);
}

/* ---- A line for each case ---- */

static void table_begin(const setting *run)
{
    print_setting(run);
    printf("%-22s %10s %10s %7s %8s  %s\n", "case", "ms", "roof ms", "x roof", "GB/s", "input");
}

static void table_add(const result *outcome)
{
    const bench_case *c = outcome->of;
    if (outcome->error) {
        printf("%-22s FAILED: %s\n", c->id, outcome->error);
        return;
    }
    const array_type *shown = c->x.dtype == GA_AUTO ? &c->z : &c->x;
    printf("%-22s %10.4f %10.4f %7.3f %8.1f  %s", c->id, 1e3 * outcome->seconds,
           1e3 * outcome->roof_seconds, outcome->roof_seconds / outcome->seconds,
           (double)case_bytes(c) / outcome->seconds / 1e9, ga_dtype_name(shown->dtype));
    for (int axis = 0; axis < shown->rank; axis++)
        printf("%s%" PRId64, axis ? " x " : " ", shown->shape[axis]);
    if (c->work == WORK_CHECK)
        printf(", with %.1f MiB more of host memory", outcome->host_bytes / (1 << 20));
    putchar('\n');
}

static void table_end(void)
{
}

const report table_report = {table_begin, table_add, table_end};

/* ---- The sweep, as ratios to the roof ---- */

enum { NAME_WIDTH = 15, CELL_WIDTH = 6 };

static struct {
    bench_case last; /* whose row is being printed */
    int next_column;
} grid;

static void grid_begin(const setting *run)
{
    print_setting(run);
    printf("%-*s  %-*s%s\n%*s", NAME_WIDTH, "x roof", SWEEP_DTYPES * CELL_WIDTH, "even lengths",
           "odd lengths", NAME_WIDTH, "");
    for (int column = 0; column < SWEEP_COLUMNS; column++)
        printf("%*s", CELL_WIDTH, ga_dtype_name(sweep_dtypes[column % SWEEP_DTYPES]));
}

static void grid_add(const result *outcome)
{
    const bench_case *c = outcome->of;
    const int name_length = (int)strcspn(c->id, "/");
    if (strncmp(c->id, grid.last.id, (size_t)name_length + 1) != 0) {
        printf("\n%-*.*s", NAME_WIDTH, name_length, c->id);
        grid.next_column = 0;
    }
    int column = type_row_length(&c->x) % 2 ? SWEEP_DTYPES : 0;
    while (sweep_dtypes[column % SWEEP_DTYPES] != c->x.dtype)
        column++;

    const int width = (column + 1 - grid.next_column) * CELL_WIDTH;
    if (outcome->error) {
        printf("%*s", width, "FAIL");
        fprintf(stderr, "%s: %s\n", c->id, outcome->error);
    } else {
        printf("%*.2f", width, outcome->roof_seconds / outcome->seconds);
    }
    grid.last = *c;
    grid.next_column = column + 1;
}

static void grid_end(void)
{
    putchar('\n');
}

const report grid_report = {grid_begin, grid_add, grid_end};

/* ---- JSON: the setting on the first line, then a line for each case ---- */

/* A driver's text may be in any encoding, so bytes past ASCII are escaped too. */
static void print_string(const char *key, const char *text)
{
    printf("\"%s\": \"", key);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            printf("\\u%04x", *byte);
        else
            putchar(*byte);
    }
    putchar('"');
}

static void print_list(const char *key, const int64_t *values, int count)
{
    printf(", \"%s\": [", key);
    for (int i = 0; i < count; i++)
        printf("%s%" PRId64, i ? ", " : "", values[i]);
    putchar(']');
}

static void print_type(const char *key, const array_type *type)
{
    if (type->dtype == GA_AUTO)
        return;
    printf(", \"%s\": {", key);
    print_string("dtype", ga_dtype_name(type->dtype));
    print_list("shape", type->shape, type->rank);
    putchar('}');
}

static void json_begin(const setting *run)
{
    putchar('{');
    print_string("library", subject.name);
    printf(", ");
    print_string("device", run->on->name);
    printf(", \"device_type\": \"%s\", \"input_bytes\": %" PRId64 ", \"copy_gb_per_s\": %.6g",
           run->on->is_cpu ? "cpu" : "gpu", run->input_bytes, run->copy_rate / 1e9);
    printf(", \"method\": {\"batch_seconds\": %g, \"batches\": %d, \"min_batches\": %d, "
           "\"enough_seconds\": %g}, \"cases\": [",
           run->how->batch_seconds, run->how->batches, MIN_BATCHES, run->how->enough_seconds);
}

static void json_add(const result *outcome)
{
    static const char *separator = "";
    const bench_case *c = outcome->of;
    printf("%s\n{", separator);
    separator = ",";
    print_string("id", c->id);
    printf(", \"work\": \"%s\"", work_name(c->work));
    if (c->program)
        printf(", \"program\": \"%s\"", c->program->name);
    if (c->primitive)
        printf(", \"primitive\": \"%s\"", c->primitive->name);
    print_type("x", &c->x);
    print_type("y", &c->y);
    print_type("z", &c->z);
    print_list("axes", c->axes, c->axis_count);
    printf(", \"bytes\": %" PRId64 ", ", case_bytes(c));
    if (outcome->error)
        print_string("error", outcome->error);
    else
        printf("\"ms\": %.6g, \"roof_ms\": %.6g", 1e3 * outcome->seconds,
               1e3 * outcome->roof_seconds);
    if (!outcome->error && c->work == WORK_CHECK)
        printf(", \"host_memory\": %.4g", outcome->host_bytes / (double)type_bytes(&c->x));
    putchar('}');
}

static void json_end(void)
{
    printf("\n]}\n");
}

const report json_report = {json_begin, json_add, json_end};
