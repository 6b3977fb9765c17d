/* The graph that every operation is described by. An edge is a view; a node computes an array from
 * views. Nodes never change once made, so threads may share them. */
#pragma once

#include <stdatomic.h>

#include "layout/box.h"
#include "layout/dtype.h"
#include "layout/layout.h"
#include "recipe/op.h"
#include "runtime/memory/buffer.h"

typedef struct ga_node ga_node;

typedef enum ga_source {
    GA_SOURCE_BUFFER,
    GA_SOURCE_NODE,   /* the node's result, imagined as a C-contiguous buffer */
    GA_SOURCE_NUMBER, /* one number everywhere: the offset and strides are 0 */
    GA_SOURCE_INDEX,  /* an endless i64 buffer that holds k at position k, for negative k too */
} ga_source;

/* A layout over a source. Every view function therefore works on a recipe as it does on memory.
 * If `dtype` is not its node's, the node's bytes are reinterpreted. */
typedef struct ga_view {
    ga_source source;
    ga_dtype dtype;
    union {
        ga_buffer *buffer;
        ga_node *node;
        ga_number number;
    };
    ga_layout layout;
} ga_view;

typedef enum ga_node_kind {
    GA_NODE_MAP,    /* op(inputs...), each already broadcast to the node's shape */
    GA_NODE_GATHER, /* inputs[0] at the coordinates inputs[1] along an axis */
    GA_NODE_CONCAT, /* the inputs end to end along an axis, each cast to the node's dtype */
    GA_NODE_REDUCE, /* has its input's rank, with extent 1 on the reduced axes */
    GA_NODE_SCAN,   /* inclusive, along an axis */
    GA_NODE_FFT,    /* along one axis */
    GA_NODE_SORT,   /* along one axis, of which it may keep only a stretch */

    /* These filter the samples inputs[0]. All their inputs have the node's extents on the axes that
     * are not filtered. */
    GA_NODE_FIR,
    GA_NODE_IIR,

    /* These have one axis, of places. Each element of inputs[1] goes to the place that the i64
     * positions inputs[0] give it, or to none if that is negative. */
    GA_NODE_TOTALS,  /* their sum, in a dtype of at least 32 bits */
    GA_NODE_WINNERS, /* the greatest, as an i32 that is not negative; undefined where none goes */
} ga_node_kind;

typedef enum ga_reducer {
    GA_REDUCER_SUM,
    GA_REDUCER_PROD,
    GA_REDUCER_MEAN,
    GA_REDUCER_VAR,
    GA_REDUCER_STD,
    GA_REDUCER_MIN,
    GA_REDUCER_MAX,
    GA_REDUCER_ARGMIN, /* the position in C order among the reduced axes */
    GA_REDUCER_ARGMAX,
} ga_reducer;

typedef enum ga_transform {
    GA_TRANSFORM_FORWARD,
    GA_TRANSFORM_INVERSE,
    GA_TRANSFORM_REAL_FORWARD, /* `length` reals to length / 2 + 1 complex numbers */
    GA_TRANSFORM_REAL_INVERSE, /* and back */
} ga_transform;

static inline bool ga_transform_is_inverse(ga_transform transform)
{
    return transform == GA_TRANSFORM_INVERSE || transform == GA_TRANSFORM_REAL_INVERSE;
}

typedef struct ga_map_node {
    const ga_op *op;
    ga_signature signature; /* the inputs are cast to its operands; its result is the node's */
} ga_map_node;

/* As NumPy's take_along_axis. The coordinates are i64, of the node's shape, and always in bounds.
 * On every other axis, inputs[0] has the node's extent or else 1. */
typedef struct ga_gather_node {
    int axis;
    int64_t rotation; /* if above 0, coordinate k is known to be (k + rotation) % extent */
} ga_gather_node;

enum { GA_MOST_STENCIL_SHIFT = 4 }; /* a roll by no more than this always has its `rotation` */

/* The input is cast to `accumulator`, which is never f16, and the result to the node's dtype.
 * Over no elements, MIN, MAX, ARGMIN and ARGMAX are never asked for. */
typedef struct ga_reduce_node {
    ga_reducer reducer;
    ga_axes axes; /* a scan has one, and is a SUM, a PROD, a MIN or a MAX */
    ga_dtype accumulator;
    double correction; /* VAR and STD divide by max(count - correction, 0) */
} ga_reduce_node;

/* The input is cast to the transform's precision, which is the node's, and cut or padded with
 * zeros along the axis to what the transform takes. */
typedef struct ga_fft_node {
    ga_transform transform;
    int axis;
    int64_t length;
    double scale; /* multiplies the plain sum */
    bool by_clfft;
    bool staged; /* only in planning: for clFFT, unscaled, on the last axis of a whole node */
} ga_fft_node;

/* A stable sort with NaN last. The node's extent says how many results it keeps, which is not 0. */
typedef struct ga_sort_node {
    int axis;
    int64_t first; /* the rank of the first result */
    bool descending;
    bool gives_indices; /* as i64. Otherwise the node has its input's dtype */
    bool spreads_nan;   /* a line with a NaN gives only NaN, and equal elements may change places */
} ga_sort_node;

enum { GA_MAX_FIR_AXES = 3 };

/* A direct convolution with the taps inputs[1]. Along each axis, result m is the sum over k of tap
 * k times sample (m * down + offset - k) / up, wherever that is a whole number and such a sample
 * exists. Neither input is empty. One that is real stays real, in the node's precision, and if both
 * are, so is the node. */
typedef struct ga_fir_node {
    ga_axes axes;
    int64_t up, down;                 /* 1, if there are several axes */
    int64_t offsets[GA_MAX_FIR_AXES]; /* not negative, in the order of the axes */
} ga_fir_node;

/* Second-order sections in turn, each in transposed direct form II with two numbers of state.
 * inputs[1] is a table that signal/sections.h describes, and inputs[2] is the first state. */
typedef struct ga_iir_node {
    int axis, sections;
    int chunk_bits;   /* a line may be cut only into chunks of at least 2^chunk_bits samples */
    bool gives_state; /* the last one, in place of the filtered samples */
} ga_iir_node;

enum { GA_SECTION_COEFFICIENTS = 5 }; /* b0, b1, b2, a1 and a2 */

struct ga_node {
    atomic_int references; /* 0 in a draft: a node on the stack, which borrows its inputs */
    int weight;            /* at least the number of distinct nodes from here down */
    bool has_core;         /* there is a core or a scatter from here down. Not set in a draft */
    ga_node_kind kind;
    ga_dtype dtype;
    int rank;
    int64_t shape[GA_MAX_RANK];
    int input_count;
    const ga_view *inputs;
    union {
        ga_map_node map;
        ga_gather_node gather;
        int concat_axis;
        ga_reduce_node reduce; /* and scan */
        ga_fft_node fft;
        ga_sort_node sort;
        ga_fir_node fir;
        ga_iir_node iir;
    };
};

/* The axes along which a core or a scatter works. Other nodes have none. */
ga_axes ga_core_axes(const ga_node *node);

static inline bool ga_node_is_filter(const ga_node *node)
{
    return node->kind == GA_NODE_FIR || node->kind == GA_NODE_IIR;
}

static inline bool ga_node_is_core(const ga_node *node)
{
    return node->kind == GA_NODE_REDUCE || node->kind == GA_NODE_SCAN ||
           node->kind == GA_NODE_FFT || node->kind == GA_NODE_SORT || ga_node_is_filter(node);
}

static inline bool ga_node_is_scatter(const ga_node *node)
{
    return node->kind == GA_NODE_TOTALS || node->kind == GA_NODE_WINNERS;
}

static inline bool ga_node_is_stored(const ga_node *node)
{
    return node->kind == GA_NODE_MAP && node->map.op->id == GA_OP_STORED;
}

/* The part of an input that a box of the node is computed from. Ask for the inputs in turn:
 * `*before` starts at 0, and adds up the extents of a concatenation's earlier parts. */
ga_layout ga_input_for_box(const ga_node *node, int input, const ga_box *box, int64_t *before);

/* A counted copy of a draft, which holds its inputs. NULL with the failure recorded: GA_ERR_LIMIT
 * past GA_MAX_RECIPE_NODES. */
ga_node *ga_node_new(const ga_node *draft);
void ga_node_release(ga_node *node);

/* These count a view's buffer or node. */
void ga_view_retain(const ga_view *view);
void ga_view_release(const ga_view *view);

/* The whole of a node's result. The view borrows the node. */
void ga_view_of_node(ga_view *view, ga_node *node);

static inline bool ga_view_has_core(const ga_view *view)
{
    return view->source == GA_SOURCE_NODE && view->node->has_core;
}

/* Whether two views of buffers may share a byte. */
bool ga_views_may_overlap(const ga_view *a, const ga_view *b);

/* Whether the view is the whole of a node's result. */
bool ga_view_is_whole_node(const ga_view *view);
