/* The results as a table, with a column for each parameter and each metric. */
#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"
#include "base/memory.h"
#include "tune/decimal.h"
#include "tune/line.h"
#include "tune/study.h"

enum { CAUSE_WIDTH = 100, DIGITS = 4 };

typedef struct row {
    const ga_trial *trial;
    double cost;
    int place;
} row;

typedef struct table {
    int parameters, count; /* of columns; those of parameters come first */
    const char *names[GA_MAX_TUNE_PARAMS + GA_MAX_TUNE_METRICS];
    int widths[GA_MAX_TUNE_PARAMS + GA_MAX_TUNE_METRICS];
} table;

/* ---- Text ---- */

static bool begins_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += begins_character(*text);
    return width;
}

/* At most `width` characters, with a space for each that would steer a terminal. */
static void write_plain(FILE *stream, const char *text, int width)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (begins_character((char)*c) && width-- == 0) {
            fputs("...", stream);
            return;
        }
        const bool is_high_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        fputc(*c < ' ' || *c == 0x7f || is_high_control ? ' ' : *c, stream);
        c += is_high_control;
    }
}

static void write_cell(FILE *stream, const char *text, int width)
{
    fprintf(stream, "%*s", width - width_of(text), "");
    write_plain(stream, text, width);
    fputs("  ", stream);
}

static const char *cell_of(const table *layout, const ga_trial *trial, int column, ga_decimal *room)
{
    if (column < layout->parameters) {
        snprintf(room->text, sizeof room->text, "%" PRId64, trial->config.values[column]);
        return room->text;
    }
    const ga_metric *metric = ga_trial_metric(trial, layout->names[column]);
    if (!metric || metric->text)
        return metric ? metric->text : "-";

    /* Every digit before the point is shown, up to those of a count of bytes. */
    const double size = fabs(metric->number);
    *room = ga_decimal_of(metric->number,
                          size >= 1e4 && size < 1e12 ? (int)log10(size + 0.5) + 1 : DIGITS);
    return room->text;
}

/* ---- The whole ---- */

static void add_column(table *layout, const char *name)
{
    for (int i = layout->parameters; i < layout->count; i++)
        if (strcmp(layout->names[i], name) == 0)
            return;
    if (layout->count < GA_LENGTH(layout->names)) {
        layout->widths[layout->count] = width_of(name);
        layout->names[layout->count++] = name;
    }
}

static table lay_out(const ga_study *study)
{
    table layout = {.parameters = study->space.count};
    for (int i = 0; i < study->space.count; i++)
        add_column(&layout, study->space.names[i]);
    for (int i = 0; i < ga_study_count(study); i++) {
        const ga_trial *trial = study->trials[i];
        for (int metric = 0; metric < trial->metric_count; metric++)
            add_column(&layout, trial->metrics[metric].name);
        for (int column = 0; column < layout.count; column++) {
            ga_decimal room;
            const int width = width_of(cell_of(&layout, trial, column, &room));
            layout.widths[column] = (int)ga_larger(layout.widths[column], width);
        }
    }
    return layout;
}

static int compare_rows(const void *first, const void *second)
{
    const row *a = first, *b = second;
    const int by_failure = (a->trial->status != GA_OK) - (b->trial->status != GA_OK);
    const int by_cost = (a->cost > b->cost) - (a->cost < b->cost);
    return by_failure ? by_failure : by_cost ? by_cost : a->place - b->place;
}

static void write_row(FILE *stream, const table *layout, const ga_trial *trial, bool is_best)
{
    for (int column = 0; column < layout->count; column++) {
        ga_decimal room;
        write_cell(stream, cell_of(layout, trial, column, &room), layout->widths[column]);
    }
    fputs(is_best ? "best" : ga_outcome_word(trial->status), stream);
    if (trial->status != GA_OK) {
        fputs(": ", stream);
        write_plain(stream, trial->cause, CAUSE_WIDTH);
    }
    fputc('\n', stream);
}

ga_status ga_study_print(const ga_study *study, FILE *stream)
{
    GA_ENTER();
    if (!study)
        return ga_fail_null_argument("the study");
    if (!stream)
        return ga_fail(GA_ERR_ARGUMENT, "the stream is NULL");
    const int count = ga_study_count(study);
    row *rows = ga_allocate((size_t)count, sizeof *rows);
    if (!rows)
        return GA_ERR_MEMORY;
    for (int i = 0; i < count; i++)
        rows[i] = (row){study->trials[i], ga_trial_cost(study->trials[i], study->objective), i};
    qsort(rows, (size_t)count, sizeof *rows, compare_rows);

    const table layout = lay_out(study);
    for (int column = 0; column < layout.count; column++)
        write_cell(stream, layout.names[column], layout.widths[column]);
    fputs("outcome\n", stream);
    for (int i = 0; i < count; i++)
        write_row(stream, &layout, rows[i].trial, i == 0 && rows[i].cost < INFINITY);
    free(rows);
    if (fflush(stream) != 0 || ferror(stream))
        return ga_fail_on_file("cannot write the table of", study->key.name);
    return GA_OK;
}
