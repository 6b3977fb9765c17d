/* Layouts to test with, and what they reach, found the slow way. */
#pragma once

#include "layout/shape.h"
#include "support/support.h"

ga_layout packed_layout(ga_ints shape);

/* A packed layout after a subscript. */
ga_layout sliced_layout(ga_ints shape, const char *subscript);

/* Up to four axes of extent 1 to 4, with small strides of either sign, and no place below 0. */
ga_layout random_layout(void);

/* Where the element at a C-order position lies. */
int64_t place_of(const ga_layout *layout, int64_t position);

/* Asserts the layout's shape, and the places of its elements in C order. */
#define assert_places(layout, shape, ...) \
    assert_places_at(__FILE__, __LINE__, layout, shape, GA_INTS(__VA_ARGS__))
void assert_places_at(const char *file, int line, const ga_layout *layout, const char *shape,
                      ga_ints places);
