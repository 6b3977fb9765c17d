/* Subscripts. One that is read survives being written out, and picks only its array's elements. */
#include "layout/slice.h"

#include <inttypes.h>

#include "base/text.h"
#include "fuzz.h"

static void write_bound(ga_text *text, int64_t bound, const char *after)
{
    if (bound != GA_OMITTED)
        ga_text_format(text, "%" PRId64, bound);
    ga_text_add(text, after);
}

static void check_rewritten(const ga_subscript *subscript)
{
    ga_text text = {0};
    ga_text_add(&text, "");
    for (int i = 0; i < subscript->count; i++) {
        const ga_range *item = &subscript->items[i];
        if (item->kind == GA_RANGE_SLICE) {
            write_bound(&text, item->start, ":");
            write_bound(&text, item->stop, ":");
            write_bound(&text, item->step, ",");
        } else if (item->kind == GA_RANGE_INDEX) {
            write_bound(&text, item->start, ",");
        } else {
            ga_text_add(&text, item->kind == GA_RANGE_NEW_AXIS ? "None," : "...,");
        }
    }
    ga_subscript again;
    if (succeeded(ga_subscript_parse(text.bytes, &again))) {
        require(again.count == subscript->count);
        for (int i = 0; i < again.count; i++) {
            const ga_range *a = &again.items[i], *b = &subscript->items[i];
            require(a->kind == b->kind && a->start == b->start && a->stop == b->stop &&
                    a->step == b->step);
        }
    } else {
        require(text.length > GA_MAX_SLICE_TEXT);
    }
    ga_text_free(&text);
}

static bool are_equal(const ga_layout *a, const ga_layout *b)
{
    const size_t size = (size_t)a->rank * sizeof *a->shape;
    return a->rank == b->rank && a->offset == b->offset && !memcmp(a->shape, b->shape, size) &&
           !memcmp(a->strides, b->strides, size);
}

static void check_applied(ga_ranges ranges, ga_ints shape)
{
    ga_layout whole;
    ga_layout_contiguous(&whole, shape.n, shape.v);
    ga_layout clamped = whole, exact = whole;
    const bool is_exact = succeeded(ga_layout_slice(&exact, ranges, GA_BOUNDS_REFUSE));
    if (!succeeded(ga_layout_slice(&clamped, ranges, GA_BOUNDS_CLAMP))) {
        require(!is_exact && are_equal(&clamped, &whole));
        return;
    }
    require(clamped.rank <= GA_MAX_RANK && are_equal(&exact, is_exact ? &clamped : &whole));
    const int64_t size = ga_layout_size(&clamped);
    require(size >= 0 && size <= ga_layout_size(&whole));
    if (size > 0) {
        int64_t low, high;
        ga_layout_span(&clamped, &low, &high);
        require(low >= 0 && high < ga_layout_size(&whole) && high - low + 1 >= size);
    }
}

void fuzz(char *bytes, size_t size)
{
    (void)size;
    ga_subscript subscript;
    if (!succeeded(ga_subscript_parse(bytes, &subscript)))
        return;
    require(subscript.count <= GA_MAX_RANGES);
    check_rewritten(&subscript);

    int64_t twos[GA_MAX_RANK];
    for (int axis = 0; axis < GA_MAX_RANK; axis++)
        twos[axis] = 2;
    const ga_ints shapes[] = {
        {twos, 0},     {twos, GA_MAX_RANK},         GA_INTS(7, 1, 10),
        GA_INTS(3, 0), GA_INTS(GA_MAX_SIZE / 4, 4),
    };
    for (int i = 0; i < GA_LENGTH(shapes); i++)
        check_applied(ga_subscript_ranges(&subscript), shapes[i]);
}
