#include "dispatch/spirv.h"

#include "custom/samples.h"
#include "runtime/queue/queue.h"

KERNEL_SUITE(spirv);

#define OP(code, ...) \
    (uint32_t)(1 + GA_LENGTH(((uint32_t[]){__VA_ARGS__}))) << 16 | (code), __VA_ARGS__
#define BARE_OP(code) (1 << 16 | (code))

enum { VOID = 1, UINT, POINTER, SIGNATURE, PUT, Y, N, LABEL, ID_BOUND };

/* kernel void put(global uint *y, uint n) { *y = n; } */
/* clang-format off */
static const uint32_t put[] = {
    0x07230203, 0x10000, 0, ID_BOUND, 0,
    OP(17, 4),                                  /* Capability Addresses */
    OP(17, 6),                                  /* Capability Kernel */
    OP(14, 2, 2),                               /* MemoryModel Physical64 OpenCL */
    OP(15, 6, PUT, 'p' | 'u' << 8 | 't' << 16), /* EntryPoint Kernel */
    OP(19, VOID),                               /* TypeVoid */
    OP(21, UINT, 32, 0),                        /* TypeInt */
    OP(32, POINTER, 5, UINT),                   /* TypePointer CrossWorkgroup */
    OP(33, SIGNATURE, VOID, POINTER, UINT),     /* TypeFunction */
    OP(54, VOID, PUT, 0, SIGNATURE),            /* Function */
    OP(55, POINTER, Y),                         /* FunctionParameter */
    OP(55, UINT, N),                            /* FunctionParameter */
    OP(248, LABEL),                             /* Label */
    OP(62, Y, N),                               /* Store */
    BARE_OP(253),                               /* Return */
    BARE_OP(56),                                /* FunctionEnd */
};
/* clang-format on */

#define PUT_OF(size) \
    .name = "put", .params = "global uint *y, uint n", .spirv = put, .spirv_size = (size)

static bool takes_spirv(void)
{
    ga_spirv_loader *loader;
    const bool takes = ga_spirv_loader_of(ga_queue_device(queue), &loader) == GA_OK;
    ga_clear_error();
    return takes;
}

Test(spirv, runs_where_the_device_takes_it)
{
    if (!takes_spirv())
        cr_skip_test("the device takes no SPIR-V");
    ga_array *y = vector_of(queue, GA_U32, 0, 0);
    assert_ok(ga_launch(described(PUT_OF(sizeof put)), OVER(1), GA_ARGS(y, 7)));
    assert_array(y, "u32 (2,)", 7, 0);
}

Test(spirv, is_refused_by_name_where_the_device_does_not)
{
    if (takes_spirv())
        cr_skip_test("the device takes SPIR-V");
    assert_launch_fails(described(PUT_OF(sizeof put)), OVER(1),
                        GA_ARGS(ga_empty(queue, GA_U32, GA_SHAPE(1)), 7), GA_ERR_UNSUPPORTED,
                        "takes no SPIR-V");
}

Test(spirv, is_refused_if_it_is_damaged_or_would_need_rewriting)
{
    assert_description_fails(GA_ERR_FORMAT, "not SPIR-V", PUT_OF(sizeof put - 1));
    assert_description_fails(GA_ERR_FORMAT, "cut short", PUT_OF(sizeof put - 12));
    assert_description_fails(GA_ERR_ARGUMENT, "goes only with", PUT_OF(sizeof put),
                             .defines = GA_SNIPPETS({"A", "1"}));
    assert_launch_fails(described(PUT_OF(sizeof put)), OVER(1),
                        GA_ARGS(ga_slice(ga_empty(queue, GA_U32, GA_SHAPE(2)), "1:"), 7),
                        GA_ERR_UNSUPPORTED, "SPIR-V takes no offset");
}
