/* What is refused before any build. */
#include "base/text.h"
#include "custom/samples.h"

KERNEL_SUITE(description);

#define EMPTY .name = "k", .params = "", .body = ""

Test(description, of_no_one_form_is_refused)
{
    assert_refused(ga_kernel_new(NULL), GA_ERR_ARGUMENT, "ga_kernel_new: desc is NULL");
    assert_description_fails(GA_ERR_ARGUMENT, "NULL in `name`", .body = "");
    assert_description_fails(GA_ERR_ARGUMENT, "not a C identifier", .name = "a b");
    assert_description_fails(GA_ERR_ARGUMENT, "needs one of", .name = "k");
    assert_description_fails(GA_ERR_ARGUMENT, "needs `params`", .name = "k", .body = "");
    assert_description_fails(GA_ERR_ARGUMENT, "no `body`", .name = "k", .params = "", .source = "");
    assert_description_fails(GA_ERR_ARGUMENT, "both", .name = "k", .source = "", .path = "k.cl");
}

Test(description, names_the_kernels_that_its_source_has)
{
    assert_description_fails(GA_ERR_ARGUMENT, "no kernel sum, only add, axpy, row_sums,",
                             .name = "sum", .source = sample_source);
    assert_description_fails(GA_ERR_ARGUMENT, "no kernel k", .name = "k",
                             .source = "/* kernel void k() {} */ void k() {}");
    assert_description_fails(GA_ERR_ARGUMENT, "never closed", .name = "k",
                             .source = "void f() { kernel void k() {}");
    assert_description_fails(GA_ERR_ARGUMENT, "no kernel k", .name = "k",
                             .source = "typedef int k kernel void f(void) {}");
    assert_description_fails(GA_ERR_FORMAT, "defined twice", .name = "k",
                             .source = "#if A\nkernel void k(int a) {}\n#else\n"
                                       "kernel void k(float a) {}\n#endif");
    assert_description_fails(GA_ERR_UNSUPPORTED, "#include", EMPTY, .source = "# include <a.h>");
}

Test(description, with_an_unfilled_placeholder_is_refused_with_its_line)
{
    assert_description_fails(GA_ERR_FORMAT, "k:2: `holes` has no text for ${b}", .name = "k",
                             .params = "", .body = "${a}\n${b}", .holes = GA_SNIPPETS({"a", "\n"}));
    assert_description_fails(GA_ERR_FORMAT, "source:1: \"${\" must be", EMPTY, .source = "${a");
}

Test(description, with_a_bad_list_is_refused)
{
    assert_description_fails(GA_ERR_ARGUMENT, "`holes` is not a list", EMPTY, .holes = {NULL, 1});
    assert_description_fails(GA_ERR_ARGUMENT, "text of A in `defines` is NULL", EMPTY,
                             .defines = GA_SNIPPETS({"A", NULL}));
    assert_description_fails(GA_ERR_ARGUMENT, "more than one line", EMPTY,
                             .defines = GA_SNIPPETS({"A", "1\n2"}));
    assert_description_fails(GA_ERR_ARGUMENT, "gives f two different texts", EMPTY,
                             .helpers = GA_SNIPPETS({"f", "1"}, {"f", "2"}));
    assert_description_fails(GA_ERR_ARGUMENT, "float in `types` is a type's name", EMPTY,
                             .types = GA_ALIASES({"float", GA_F64}));
    assert_description_fails(GA_ERR_DTYPE, "99", EMPTY, .types = GA_ALIASES({"T", 99}));
    assert_description_fails(GA_ERR_LIMIT, "over 4 generic", EMPTY,
                             .types = GA_ALIASES({"A", GA_AUTO}, {"B", GA_AUTO}, {"C", GA_AUTO},
                                                 {"D", GA_AUTO}, {"E", GA_AUTO}));
    assert_description_fails(GA_ERR_ARGUMENT, "k() has no parameter a", EMPTY,
                             .defaults = GA_NAMED("a", 1));
    assert_description_fails(GA_ERR_ARGUMENT, "default of p is a host buffer", .name = "k",
                             .params = "global int *p", .body = "",
                             .defaults = GA_NAMED("p", ga_host_buffer("abc", 4, GA_AUTO)));
}

Test(description, with_a_file_that_cannot_be_used_is_refused)
{
    const char *folder = temporary_folder();
    assert_description_fails(GA_ERR_IO, "absent.cl\": ", .name = "k",
                             .path = path_in(folder, "absent.cl"));
    assert_description_fails(GA_ERR_IO, "cannot read", .name = "k", .path = folder);

    const char *path = path_in(folder, "binary.cl");
    FILE *file = fopen(path, "w");
    cr_assert(file && fputc(0, file) == 0 && fclose(file) == 0);
    assert_description_fails(GA_ERR_FORMAT, "is not text", .name = "k", .path = path);
}

Test(description, past_the_limit_on_text_is_refused)
{
    ga_text half = {0};
    ga_text_format(&half, "%*s", GA_MAX_KERNEL_TEXT / 2, "");
    assert_description_fails(GA_ERR_LIMIT, "description is over", .name = "k", .params = "",
                             .body = half.bytes, .source = half.bytes);
    assert_description_fails(GA_ERR_LIMIT, "with its holes filled", EMPTY, .source = "${a}${a}",
                             .holes = GA_SNIPPETS({"a", half.bytes}));
    assert_description_fails(GA_ERR_LIMIT, "the helpers are over", EMPTY, .source = "f g",
                             .helpers = GA_SNIPPETS({"f", "${a}"}, {"g", "${a}"}),
                             .holes = GA_SNIPPETS({"a", half.bytes}));

    const char *path = path_in(temporary_folder(), "long.cl");
    FILE *file = fopen(path, "w");
    cr_assert(file && fprintf(file, "%s %s", half.bytes, half.bytes) > 0 && fclose(file) == 0);
    assert_description_fails(GA_ERR_LIMIT, "long.cl\" is over", .name = "k", .path = path);
    ga_text_free(&half);
}

static ga_kernel *with_lists(int kernels, int defines, int signatures)
{
    static ga_snippet same[GA_MAX_KERNEL_LIST + 1];
    ga_text source = {0}, dtypes = {0};
    for (int i = 0; i < kernels; i++)
        ga_text_format(&source, "kernel void k%d(T a) {}", i);
    for (int i = 0; i < defines; i++)
        same[i] = (ga_snippet){"A", "1"};
    for (int i = 0; i < signatures; i++)
        ga_text_add(&dtypes, i ? "; f32" : "f32");
    ga_kernel *k = ga_kernel_new(
        GA_KERNEL_DESC(.name = "k0", .source = source.bytes, .defines = {same, defines},
                       .types = GA_ALIASES({"T", GA_AUTO}), .signatures = dtypes.bytes));
    ga_text_free(&source);
    ga_text_free(&dtypes);
    return k;
}

Test(description, has_lists_up_to_their_limit)
{
    enum { MOST = GA_MAX_KERNEL_LIST };
    keep_kernel(with_lists(MOST, MOST, MOST));
    assert_refused(with_lists(MOST + 1, 1, 1), GA_ERR_LIMIT, "over 256 kernels");
    assert_refused(with_lists(1, MOST + 1, 1), GA_ERR_LIMIT, "`defines` has 257 entries");
    assert_refused(with_lists(1, 1, MOST + 1), GA_ERR_LIMIT, "over 256 signatures");
}

Test(description, cut_short_anywhere_gives_a_kernel_or_an_error)
{
    int made = 0;
    for (size_t length = 0; length <= strlen(sample_source); length++) {
        char *start = strndup(sample_source, length);
        ga_kernel *k = ga_kernel_new(GA_KERNEL_DESC(.name = "pairs", .source = start));
        cr_assert_eq(k != NULL, ga_last_status() == GA_OK);
        made += k != NULL;
        ga_clear_error();
        ga_kernel_free(k);
        free(start);
    }
    cr_assert_gt(made, 0);
}
