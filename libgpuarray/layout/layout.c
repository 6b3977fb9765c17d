#include "layout/layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/integer.h"

void ga_layout_contiguous(ga_layout *layout, int rank, const int64_t *shape)
{
    layout->rank = rank;
    layout->offset = 0;
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        layout->shape[axis] = shape[axis];
        layout->strides[axis] = stride;
        stride *= ga_larger(shape[axis], 1);
    }
}

int64_t ga_layout_size(const ga_layout *layout)
{
    int64_t size = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        size *= layout->shape[axis];
    return size;
}

bool ga_layout_is_contiguous(const ga_layout *layout)
{
    bool packed = true;
    int64_t size = 1;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        packed &= layout->shape[axis] == 1 || layout->strides[axis] == size;
        size *= layout->shape[axis];
    }
    return packed || size == 0;
}

void ga_layout_span(const ga_layout *layout, int64_t *low, int64_t *high)
{
    *low = *high = layout->offset;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t reach = (layout->shape[axis] - 1) * layout->strides[axis];
        *(reach < 0 ? low : high) += reach;
    }
}

ga_shape_string ga_shape_text(int rank, const int64_t *shape)
{
    ga_shape_string string = {"("};
    size_t length = 1;
    for (int axis = 0; axis < rank; axis++)
        length += (size_t)snprintf(string.text + length, sizeof string.text - length, "%s%" PRId64,
                                   axis ? ", " : "", shape[axis]);
    snprintf(string.text + length, sizeof string.text - length, rank == 1 ? ",)" : ")");
    return string;
}
