#include <gpuarray/print.h>
#include <gpuarray/transfer.h>

#include <errno.h>
#include <inttypes.h>

#include "array/handle.h"
#include "array/numerals.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/plain_locale.h"
#include "base/text.h"

/* NumPy's default print options. */
enum { THRESHOLD = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 75 };

typedef struct printing {
    ga_text *text;
    const ga_layout *layout;
    ga_numerals numerals;
    const char *next; /* the elements that are shown, in order */
    int column;
} printing;

static bool is_abbreviated(const ga_layout *layout, int axis)
{
    return ga_layout_size(layout) > THRESHOLD && layout->shape[axis] > 2 * EDGE_ITEMS;
}

/* An abbreviated axis is split in two axes, to view its first and last elements as two windows. */
static ga_status select_shown(ga_layout *shown, const ga_layout *layout)
{
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        count *= is_abbreviated(layout, axis) ? 2 * EDGE_ITEMS : layout->shape[axis];
    if (count > GA_MAX_PRINTED)
        return ga_fail(GA_ERR_LIMIT,
                       "shape %s would show %" PRId64 " elements, past the limit of %d",
                       ga_layout_text(layout).text, count, GA_MAX_PRINTED);

    /* The number of printed elements is limited, so the new axes fit the rank limit once the axes
     * of extent 1 are dropped. */
    shown->rank = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t extent = layout->shape[axis], stride = layout->strides[axis];
        if (is_abbreviated(layout, axis)) {
            ga_layout_append(shown, 2, (extent - EDGE_ITEMS) * stride);
            ga_layout_append(shown, EDGE_ITEMS, stride);
        } else if (extent > 1) {
            ga_layout_append(shown, extent, stride);
        }
    }
    return GA_OK;
}

static void start_line(printing *print, int line_ends, int indent)
{
    while (print->text->length > 0 && print->text->bytes[print->text->length - 1] == ' ')
        print->text->length--;
    for (int i = 0; i < line_ends; i++)
        ga_text_add(print->text, "\n");
    ga_text_format(print->text, "%*s", indent, "");
    print->column = indent;
}

/* A line keeps room for all the closing brackets. */
static void add_word(printing *print, const char *word, bool first)
{
    const int rank = print->layout->rank, length = (int)strlen(word);
    if (first)
        print->column = rank;
    else if (++print->column + length > LINE_WIDTH - rank)
        start_line(print, 1, rank);
    else
        ga_text_add(print->text, " ");
    ga_text_add(print->text, word);
    print->column += length;
}

static ga_numeral next_numeral(printing *print)
{
    const char *element = print->next;
    print->next += ga_dtype_bytes(print->numerals.dtype);
    return ga_numeral_of(&print->numerals, element);
}

static void add_axis(printing *print, int axis)
{
    const int later_axes = print->layout->rank - 1 - axis;
    const bool abbreviated = is_abbreviated(print->layout, axis);
    const int64_t items = abbreviated ? 2 * EDGE_ITEMS + 1 : print->layout->shape[axis];
    ga_text_add(print->text, "[");
    for (int64_t i = 0; i < items; i++) {
        const bool gap = abbreviated && i == EDGE_ITEMS;
        if (later_axes == 0) {
            add_word(print, gap ? "..." : next_numeral(print).text, i == 0);
            continue;
        }
        if (i > 0)
            start_line(print, later_axes, axis + 1);
        if (gap)
            ga_text_add(print->text, "...");
        else
            add_axis(print, axis + 1);
    }
    ga_text_add(print->text, "]");
}

static ga_status add_elements(ga_text *text, const ga_view *view, const char *shown, int64_t count)
{
    const locale_t before = ga_enter_plain_locale();
    if (!before)
        return ga_fail(GA_ERR_MEMORY, "out of host memory for the C locale");

    printing print = {.text = text, .layout = &view->layout, .next = shown};
    ga_numerals_fit(&print.numerals, view->dtype, shown, count);
    if (view->layout.rank > 0) {
        add_axis(&print, 0);
    } else {
        const ga_numeral numeral = next_numeral(&print);
        ga_text_add(text, numeral.text + strspn(numeral.text, " "));
    }

    ga_leave_plain_locale(before);
    return text->status;
}

static ga_status add_array(ga_text *text, const ga_array *a)
{
    GA_TRY(ga_handle_check(a, "a"));
    if (ga_layout_size(&a->view.layout) == 0) {
        ga_text_add(text, "[]");
        return text->status;
    }
    ga_array shown = {.view = a->view, .queue = a->queue};
    GA_TRY(select_shown(&shown.view.layout, &a->view.layout));

    const int64_t count = ga_layout_size(&shown.view.layout);
    const size_t bytes = (size_t)(count * ga_dtype_bytes(a->view.dtype));
    char *elements = ga_allocate(1, bytes);
    ga_status status = elements ? ga_read(elements, bytes, GA_AUTO, &shown) : GA_ERR_MEMORY;
    if (status == GA_OK)
        status = add_elements(text, &a->view, elements, count);
    free(elements);
    return status;
}

int64_t ga_format(char *buffer, size_t size, const ga_array *a)
{
    GA_ENTER();
    ga_text text = {0};
    return ga_text_copy_out(&text, add_array(&text, a), buffer, size);
}

ga_status ga_print(FILE *stream, const ga_array *a)
{
    GA_ENTER();
    if (!stream)
        return ga_fail(GA_ERR_ARGUMENT, "stream is NULL");
    ga_text text = {0};
    ga_status status = add_array(&text, a);
    if (status == GA_OK && fprintf(stream, "%s\n", text.bytes) < 0)
        status = ga_fail(GA_ERR_IO, "cannot write to the stream: %s", strerror(errno));
    ga_text_free(&text);
    return status;
}
