/* How a program's text is put together, and what the compiler makes of it. */
#include <glob.h>

#include "custom/samples.h"

KERNEL_SUITE(kernel_program);

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* The text of the only source in a dump, until the next call. */
static const char *dumped(const char *folder)
{
    static char text[1 << 17];
    glob_t found;
    cr_assert(glob(path_in(folder, "*.cl"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    FILE *file = fopen(found.gl_pathv[0], "r");
    cr_assert_not_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    globfree(&found);
    return text;
}

Test(kernel_program, has_its_helpers_defines_aliases_and_placeholders)
{
    const char *folder = temporary_folder();
    setenv("GPUARRAY_DUMP", folder, 1);
    const ga_snippet twice = {"twice", "int twice(int a) { return ${two} * a; }"};
    ga_kernel *k =
        described(.name = "k", .params = "global ${type} *out",
                  .source = "int base(void) { return 100; }\n"
                            "int add_i32(int a, int b) { return -1; }\n"
                            "struct pair { int real, imag; };\n"
                            "constant char brace[] = \"{\";",
                  .body = "out[0] = eight_times(1); out[1] = above_base(SEVEN);\n"
                          "out[2] = add_i32(1, 2); out[3] = OF_whole(floor_divide)(-9, 4);\n"
                          "struct pair p = {5, 6}; out[4] = p.imag;",
                  .helpers = GA_SNIPPETS(
                      {"eight_times", "int eight_times(int a) { return twice(four_times(a)); }"},
                      {"four_times", "int four_times(int a) { return twice(twice(a)); }"}, twice,
                      twice, {"above_base", "int above_base(int a) { return base() + a; }"},
                      {"base", "int base(void) { return 0; }"},
                      {"seven", "int seven(void) { return 7; }"}, {"spare", "not even ${C}"}),
                  .defines = GA_SNIPPETS({"SEVEN", "seven()"}),
                  .types = GA_ALIASES({"whole", GA_I32}),
                  .holes = GA_SNIPPETS({"two", "2"}, {"type", "\nwhole"}), .debug = true);
    ga_array *out = ga_empty(queue, GA_I32, GA_SHAPE(5));
    assert_ok(ga_launch(k, OVER(1), GA_ARGS(out)));
    assert_array(out, "i32 (5,)", 8, 107, -1, -3, 6);

    const char *source = dumped(folder);
    cr_assert(strstr(source, "int four_times(int a)") && strstr(source, "-cl-opt-disable"));
    cr_assert(!strstr(source, "not even"));
}

Test(kernel_program, in_debug_has_its_warnings_in_the_log_and_none_on_stderr)
{
    cr_redirect_stderr();
    ga_kernel *k = described(.name = "k", .params = "global int *y",
                             .body = "y[0] = 1 / 0; y[1] = missing;", .debug = true);
    cr_assert_eq(ga_kernel_build(k, queue), GA_ERR_BUILD);
    cr_assert(strstr(ga_last_error(), "warning"), "%s", ga_last_error());
    assert_failed(GA_ERR_BUILD, "missing");
    cr_assert_stderr_eq_str("");
}

Test(kernel_program, that_does_not_compile_shows_the_lines_that_its_user_wrote)
{
    const char *path = path_in(temporary_folder(), "a \"b\".cl");
    write_file(path,
               "\xef\xbb\xbfkernel void one(strided(1)\nglobal c64 *z)\n{\n    z = in_file;\n}");
    ga_kernel *k = described(.name = "two", .path = path, .params = "global float *y",
                             .body = "${lines}\ny[0] = f() + in_body;",
                             .helpers = GA_SNIPPETS({"f", "int f(void)\n{\nreturn in_helper; }"}),
                             .holes = GA_SNIPPETS({"lines", ";\n;\n;"}));
    cr_assert_eq(ga_kernel_build(k, queue), GA_ERR_BUILD);
    const char *const parts[] = {"kernel two does not build", "a _b_.cl:4:", "two:2:", "f:3:"};
    for (int i = 0; i < GA_LENGTH(parts); i++)
        cr_assert(strstr(ga_last_error(), parts[i]), "no %s in %s", parts[i], ga_last_error());

    assert_launch_fails(k, OVER(1), GA_ARGS(ga_empty(queue, GA_F32, GA_SHAPE(1))), GA_ERR_BUILD,
                        "in_body");
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), 1);

    write_file(
        path, "#if 0\nkernel void absent() {}\n#endif\nkernel void one(global int *x) { *x = 9; }");
    cr_assert_eq(ga_kernel_build(described(.name = "absent", .path = path), queue), GA_ERR_BUILD);
    assert_failed(GA_ERR_BUILD, "CL_INVALID_KERNEL_NAME");
    ga_array *x = ga_empty(queue, GA_I32, GA_SHAPE(1));
    assert_ok(ga_launch(described(.name = "one", .path = path), OVER(1), GA_ARGS(x)));
    assert_array(x, "i32 (1,)", 9);
}

static const char features[] =
    "kernel void group_sums(global int *sums, global const int *x, local int *more)\n"
    "{\n"
    "    local int tile[4];\n"
    "    const int t = get_local_id(0);\n"
    "    tile[t] = x[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    more[t] = tile[t] + tile[t ^ 1];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    sums[get_global_id(0)] = more[t] + more[t ^ 2];\n"
    "}\n"
    "kernel void integers(global uint *out, uint x)\n"
    "{\n"
    "    out[0] = popcount(x); out[1] = clz(x); out[2] = rotate(x, 28u);\n"
    "    out[3] = mul_hi(x, 1u << 30); out[4] = sub_sat(x, 300u); out[5] = mad24(x, 2u, 1u);\n"
    "}\n"
    "kernel void parts(global c64 *z, c64 w)\n"
    "{\n"
    "    const c64 real = multiply_c64(z[0], w);\n"
    "    z[0].real = real.imag;\n"
    "    z->imag = abs2_c64(w) + real . real;\n"
    "}\n";

static void check_features(ga_queue *q)
{
    ga_array *x = counted(q, GA_I32, GA_SHAPE(8)), *sums = ga_empty(q, GA_I32, GA_SHAPE(8));
    assert_ok(ga_launch(described(.name = "group_sums", .source = features),
                        GA_LAUNCH_OPTS(.global = GA_INTS(8), .local = GA_INTS(4)),
                        GA_ARGS(sums, x, 4)));
    assert_array(sums, "i32 (8,)", 6, 6, 6, 6, 22, 22, 22, 22);

    ga_array *out = ga_empty(q, GA_U32, GA_SHAPE(6));
    assert_ok(
        ga_launch(described(.name = "integers", .source = features), OVER(1), GA_ARGS(out, 0xf1)));
    assert_array(out, "u32 (6,)", 5, 24, 0x1000000f, 60, 0, 483);

    ga_array *z = vector_of(q, GA_C64, 0, 0, 1, 2);
    assert_ok(ga_launch(described(.name = "parts", .source = features), OVER(1),
                        GA_ARGS(ga_slice(z, "1:"), ga_operand_complex(3, 4))));
    assert_array(z, "c64 (2,)", 0, 0, 10, 20);
}

Test(kernel_program, runs_barriers_local_arrays_integer_built_ins_and_complex_members)
{
    check_features(queue);
}

Test(kernel_program, with_a_bad_access_fails_on_the_emulator_at_its_own_line)
{
    ga_queue *emulator = open_emulator();
    ga_kernel *k = described(.name = "past", .params = "global c64 *z", .body = "\nz[1].real = 1;");
    assert_ok(
        ga_launch(k, OVER(1), GA_ARGS(ga_slice(ga_empty(emulator, GA_C64, GA_SHAPE(2)), "1:"))));
    cr_assert_eq(ga_queue_finish(emulator), GA_ERR_BOUNDS);
    cr_assert(strstr(ga_last_error(), "At line 2 "), "%s", ga_last_error());
    assert_failed(GA_ERR_BOUNDS, "of past");
    ga_queue_free(emulator);
}

Test(kernel_program, gives_those_results_on_the_emulator_too)
{
    ga_queue *emulator = open_emulator();
    check_features(emulator);
    ga_queue_free(emulator);
}
