/* The handles and small values that the other headers share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <initializer_list>
#define GA_API extern "C" __attribute__((visibility("default")))
#else
#define GA_API __attribute__((visibility("default")))
#endif

#define GA_PRINTF_(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

typedef struct ga_device ga_device;
typedef struct ga_context ga_context;
typedef struct ga_queue ga_queue;
typedef struct ga_event ga_event;
typedef struct ga_array ga_array;

/* Every operation is ga_op(out, inputs...). `out` is one of:
 *
 *   an array  the work is enqueued into it, and it is returned; it may overlap the inputs;
 *   GA_NEW    the work is enqueued into a new C-contiguous array;
 *   GA_LAZY   nothing is enqueued. The result is a recipe: a read-only array with no buffer, which
 *             is computed inside each call that consumes it, from its inputs as they are then. */
#define GA_NEW ((ga_array *)(uintptr_t)1)
#define GA_LAZY ((ga_array *)(uintptr_t)2)

/* Past a limit, a call fails with GA_ERR_LIMIT. So does work on so many axes that cannot be merged
 * that their strides do not fit the device's room for a kernel's arguments. */
#define GA_MAX_RANK 32           /* axes of an array */
#define GA_MAX_RECIPE_NODES 4096 /* operations in a recipe; one that is used twice counts once */

/* Elements in an array, taking an empty axis to have one. */
#define GA_MAX_SIZE ((int64_t)1 << 58)

/* GA_F16 is stored as an IEEE half and computed as a float. GA_BOOL is a byte. GA_C64 and GA_C128
 * are pairs of floats and of doubles. GA_AUTO asks for a call's default. */
typedef enum ga_dtype {
    GA_AUTO,
    GA_BOOL,
    GA_I8,
    GA_I16,
    GA_I32,
    GA_I64,
    GA_U8,
    GA_U16,
    GA_U32,
    GA_U64,
    GA_F16,
    GA_F32,
    GA_F64,
    GA_C64,
    GA_C128,
} ga_dtype;

/* "bool", "i8", ... "c128"; "auto" for GA_AUTO, and "invalid" for any other value. */
GA_API const char *ga_dtype_name(ga_dtype dtype);

/* Bytes in one element, or 0 if `dtype` is not one of the fourteen. */
GA_API size_t ga_dtype_size(ga_dtype dtype);

/* One element of any dtype on the host, held exactly. `im` is 0 unless it is complex. */
typedef struct ga_host_value {
    long double re, im;
} ga_host_value;

/* A borrowed list of integers: a shape, strides or axes. As axes, {non-NULL, 0} is none, and a
 * negative one counts from the last. GA_ALL_AXES is every axis. GA_DEFAULT_AXES is the call's
 * default; it is {NULL, 0}, as are axes that options leave out. */
typedef struct ga_ints {
    const int64_t *v;
    int n;
} ga_ints;

/* GA_INTS, GA_SHAPE, GA_AXES and the GA_..._OPTS macros make literals. In C a literal dies with
 * the enclosing block, and in C++ with the full expression: pass it on, and do not store it. */
#ifdef __cplusplus
inline ga_ints ga_ints_of_(std::initializer_list<int64_t> list)
{
    return {list.begin(), static_cast<int>(list.size())};
}
#define GA_INTS(...) ga_ints_of_({__VA_ARGS__})
#define GA_ALL_AXES (ga_ints{nullptr, -1})
#define GA_DEFAULT_AXES (ga_ints{nullptr, 0})
#define GA_SHAPE_0D (ga_ints{nullptr, 0})
template <typename T> const T *ga_address_of_(const T &temporary)
{
    return &temporary;
}
template <typename List, typename Item> List ga_list_of_(std::initializer_list<Item> items)
{
    return {items.begin(), static_cast<int>(items.size())};
}
#define GA_LIST_(list, item, ...) (ga_list_of_<list, item>({__VA_ARGS__}))
#define GA_OPTS_(type, ...) ga_address_of_(type{.struct_size = sizeof(type), __VA_ARGS__})
#else
#define GA_INTS(...)                           \
    ((ga_ints){(const int64_t[]){__VA_ARGS__}, \
               (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))})
#define GA_ALL_AXES ((ga_ints){NULL, -1})
#define GA_DEFAULT_AXES ((ga_ints){NULL, 0})
#define GA_SHAPE_0D ((ga_ints){NULL, 0})
#define GA_LIST_(list, item, ...) \
    ((list){(item[]){__VA_ARGS__}, (int)(sizeof((item[]){__VA_ARGS__}) / sizeof(item))})
#define GA_OPTS_(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#endif
#define GA_SHAPE GA_INTS
#define GA_AXES GA_INTS
