#include "array/ops/gather.h"

#include <gpuarray/elementwise.h>

#include "array/draft.h"
#include "array/ops/compose.h"

void ga_gather_begin(ga_gathering *gather, const ga_array *a)
{
    const ga_layout *layout = &a->view.layout;
    *gather = (ga_gathering){.queue = a->queue, .source = a->view, .copied = *layout};
    if (a->view.source == GA_SOURCE_BUFFER) {
        /* Positions in the flat span of memory spare the kernel dividing them into coordinates. */
        int64_t low, high;
        ga_layout_span(layout, &low, &high);
        gather->source.layout =
            (ga_layout){.rank = 1, .offset = low, .shape = {high - low + 1}, .strides = {1}};
        gather->copied.offset -= low;
    } else {
        ga_layout_contiguous(&gather->copied, layout->rank, layout->shape);
    }
}

void ga_gather_displace(ga_gathering *gather, ga_array *offsets)
{
    gather->picked = gather->term_count++ ? ga_add(GA_LAZY, gather->picked, offsets) : offsets;
}

void ga_gather_replace(ga_gathering *gather, int axis, ga_ints shape, const ga_array *coordinates)
{
    const ga_layout old = gather->copied;
    gather->copied.rank = axis;
    for (int i = 0; i < shape.n; i++)
        ga_layout_append(&gather->copied, shape.v[i], 0);
    for (int later = axis + 1; later < old.rank; later++)
        ga_layout_append(&gather->copied, old.shape[later], old.strides[later]);

    ga_gather_displace(gather, ga_multiply(GA_LAZY, coordinates, old.strides[axis]));
}

ga_array *ga_gather_end(const ga_gathering *gather)
{
    const ga_array *positions =
        ga_add(GA_LAZY, ga_places(gather->queue, &gather->copied), gather->picked);
    if (!positions)
        return NULL;
    const ga_view inputs[] = {gather->source, positions->view};
    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_GATHER, gather->source.dtype, &gather->copied, inputs, 2);
    return ga_handle_new(gather->queue, &value);
}
