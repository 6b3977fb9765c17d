/* A refusal past a limit takes bounded work. Here the input ends in memory that cannot be read. */
#include <sys/mman.h>
#include <unistd.h>

#include "array/fixture.h"
#include "layout/slice.h"

ARRAY_SUITE(limits);

/* A text that has no end, and can be read only to one byte past the limit. */
static const char *endless(size_t limit)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (limit / page + 1) * page;
    char *start = mmap(NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert(start != MAP_FAILED && mprotect(start, size, PROT_READ | PROT_WRITE) == 0);
    return memset(start + size - limit - 1, 'x', limit + 1);
}

/* A list of which no item can be read. */
static const void *unreadable(void)
{
    return endless(0) + 1;
}

Test(limits, a_text_is_read_no_further_than_its_limit)
{
    assert_refused(ga_device_find(endless(1024)), GA_ERR_LIMIT, "over 1024 bytes");
    assert_refused(ga_eval(GA_LAZY, endless(GA_MAX_FORMULA_LENGTH), GA_ARGS(1)), GA_ERR_LIMIT,
                   "over 4096 bytes");
    ga_subscript_parse(endless(GA_MAX_SLICE_TEXT), &(ga_subscript){0});
    assert_failed(GA_ERR_LIMIT, "4095 bytes");

    const char *text = endless(GA_MAX_OP_TEXT), *name = endless(GA_MAX_OP_NAME);
    assert_refused(ga_op_new(GA_OP_DESC(.name = name, .params = "x", .body = "return x;")),
                   GA_ERR_LIMIT, "name is over 64 bytes");
    assert_refused(ga_op_new(GA_OP_DESC(.name = "f", .params = text, .body = "return x;")),
                   GA_ERR_LIMIT, "over 65536 bytes");
    assert_refused(ga_op_new(GA_OP_DESC(.name = "f", .params = "x", .body = text)), GA_ERR_LIMIT,
                   "body is over 65536 bytes");

    assert_refused(ga_kernel_new(GA_KERNEL_DESC(.name = endless(GA_MAX_KERNEL_NAME), .source = "")),
                   GA_ERR_LIMIT, "over 128 bytes");
    assert_refused(
        ga_kernel_new(GA_KERNEL_DESC(.name = "k", .source = endless(GA_MAX_KERNEL_TEXT))),
        GA_ERR_LIMIT, "over 4194304 bytes");
}

Test(limits, a_list_past_its_limit_is_not_read)
{
    const ga_array *a = ga_empty(queue, GA_F32, GA_SHAPE(1));
    const ga_ints axes = {unreadable(), GA_MAX_RANK + 1};
    assert_refused(ga_empty(queue, GA_F32, axes), GA_ERR_LIMIT, "33 axes");
    assert_refused(ga_reshape(a, axes), GA_ERR_LIMIT, "33 axes");
    assert_refused(ga_broadcast_to(a, axes), GA_ERR_LIMIT, "33 axes");
    assert_refused(ga_expand_dims(a, axes), GA_ERR_LIMIT, "33 axes");
    assert_refused(ga_slice_ranges(a, (ga_ranges){unreadable(), GA_MAX_RANGES + 1}), GA_ERR_LIMIT,
                   "66 items");
    assert_refused(ga_concat(GA_LAZY, (ga_args){unreadable(), GA_MAX_JOINED + 1}, 0), GA_ERR_LIMIT,
                   "4097 arrays");
    assert_refused(ga_kernel_new(GA_KERNEL_DESC(.name = "k", .source = "",
                                                .helpers = {unreadable(), GA_MAX_KERNEL_LIST + 1})),
                   GA_ERR_LIMIT, "257 entries");
}
