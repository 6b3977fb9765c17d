#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "runtime/device/device.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

enum { ITEMS = 8 };

static void write_kernel(ga_text *source, const void *body)
{
    ga_text_format(source,
                   "inline int ten(void) { return 10; }\n"
                   "kernel void probe(global int *y)\n{\nconst int i = get_global_id(0);\n"
                   "local int shared[%d];\n#line 1 \"mine.cl\"\n%s\n}",
                   ITEMS, (const char *)body);
}

/* Runs the body in one work-group, on a new buffer of an int for each work-item, and reads that. */
static ga_status run(ga_queue *q, const char *body, int32_t y[ITEMS])
{
    const ga_program_request request = {.key = body,
                                        .key_size = strlen(body),
                                        .entry = "probe",
                                        .options = "-w",
                                        .write_source = write_kernel,
                                        .subject = body};
    ga_program *program;
    assert_ok(ga_program_get(q, &request, &program));
    ga_buffer *buffer = ga_buffer_new(q, ITEMS * sizeof *y);
    const ga_grid grid = {.rank = 1, .global = {ITEMS}, .local = {ITEMS}};
    assert_ok(ga_dispatch(q, program, &grid, &(ga_argument){GA_ARGUMENT_WRITE, .buffer = buffer}, 1,
                          NULL));
    const ga_status status = ga_buffer_read(q, buffer, 0, y, ITEMS * sizeof *y);
    ga_buffer_release(buffer);
    ga_program_release(program);
    return status;
}

static const char reverse[] = "shared[i] = popcount(i) + mul24(i, 10);\n"
                              "barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "y[i] = shared[7 - i];";
static const char past_the_end[] = "\ny[i + 1] = i;";

Test(emulator, gives_the_results_of_the_device_beside_it)
{
    ga_queue *queues[] = {open_emulator(), open_queue()};
    const int32_t expected[ITEMS] = {73, 62, 52, 41, 32, 21, 11, 0};
    for (int k = 0; k < 2; k++) {
        int32_t y[ITEMS];
        assert_ok(run(queues[k], reverse, y));
        cr_assert_arr_eq(y, expected, sizeof y);
    }
    ga_queue_free(queues[0]);
    ga_queue_free(queues[1]);
}

Test(emulator, is_chosen_only_by_name)
{
    ga_queue *q = open_emulator();
    const ga_device *emulator = ga_queue_device(q);
    cr_assert_eq(ga_queue_traits(q)->style, GA_STYLE_GPU);
    silence_errors();
    const char *const others[] = {"", "gpu", "cpu", "accelerator", "1", "simulator", "0,emulator"};
    for (size_t k = 0; k < sizeof others / sizeof *others; k++) {
        const ga_device *chosen = NULL;
        ga_choose_device(ga_all_devices(), others[k], "the filter", &chosen);
        cr_assert_neq(chosen, emulator, "%s", others[k]);
    }

    const ga_device *chosen = NULL;
    assert_ok(ga_choose_device((ga_device_list){0}, "gpu, Emulator", "the filter", &chosen));
    cr_assert_eq(chosen, emulator);
    ga_queue_free(q);
}

Test(emulator, reports_each_fault_once_with_its_line)
{
    static const struct {
        const char *body;
        ga_status status;
        const char *heading, *place;
    } faults[] = {
        {past_the_end, GA_ERR_BOUNDS, "a fault: Invalid write of size 4 at global", "At line 2 "},
        {"\n\nif (i == 0) y[0] = y[8];", GA_ERR_BOUNDS, "Invalid read", "At line 3 "},
        {"y[0] = i;", GA_ERR_DEVICE, "several faults, the first: Write-write data race",
         "At line 1 "},
        {"shared[i] = i;\ny[i] = shared[7 - i];", GA_ERR_DEVICE, "Read-write data race at local",
         "At line 2 "},
        {"if (i > 0)\nbarrier(CLK_LOCAL_MEM_FENCE);", GA_ERR_DEVICE, "divergence", "At line 2 "},
    };
    ga_queue *q = open_emulator();
    silence_errors();
    for (size_t k = 0; k < sizeof faults / sizeof *faults; k++) {
        int32_t y[ITEMS];
        cr_assert_eq(run(q, faults[k].body, y), faults[k].status, "%s", faults[k].body);
        const char *message = ga_last_error();
        cr_assert(strstr(message, faults[k].place) && strstr(message, "of mine.cl") &&
                      strstr(message, "probe") && !strchr(message, '\n'),
                  "%s", message);
        assert_failed(faults[k].status, faults[k].heading);
        assert_ok(ga_queue_finish(q));
        assert_ok(run(q, reverse, y));
    }
    ga_queue_free(q);
}

Test(emulator, keeps_reporting_after_many_faults_and_in_a_later_context)
{
    setenv("OCLGRIND_MAX_ERRORS", "1", 1);
    silence_errors();
    for (int context = 0; context < 2; context++) {
        ga_queue *q = open_emulator();
        int32_t y[ITEMS];
        run(q, "for (int k = 0; k < 150; k++) y[8 + k] = ten();", y);
        assert_failed(GA_ERR_BOUNDS, "several faults");
        run(q, past_the_end, y);
        assert_failed(GA_ERR_BOUNDS, "At line 2 ");
        ga_queue_free(q);
    }
    cr_assert_str_eq(getenv("OCLGRIND_MAX_ERRORS"), "1");
    cr_assert_null(getenv("OCLGRIND_LOG"));
}

Test(emulator, prints)
{
    ga_queue *q = open_emulator();
    cr_redirect_stdout();
    int32_t y[ITEMS];
    assert_ok(run(q, "if (i == 3) printf(\"item %d of %s\\n\", i, \"eight\");", y));
    fclose(stdout);
    cr_assert_stdout_eq_str("item 3 of eight\n");
    ga_queue_free(q);
}

Test(emulator, runs_array_operations)
{
    enum { ROWS = 3, LENGTH = 16 };
    ga_queue *q = open_emulator();
    ga_scope scope = ga_scope_begin();
    const int8_t steps[] = {0, 1, 2, 3, 4};
    ga_array *scales = ga_slice(ga_from_host(q, GA_I8, GA_SHAPE(5), steps), "2:, None");
    ga_array *rows = ga_multiply(GA_NEW, ga_ones(q, GA_F32, GA_SHAPE(ROWS, LENGTH)), scales);
    ga_array *power = ga_abs2(GA_LAZY, ga_fft(GA_NEW, rows, NULL));
    float sums[ROWS];
    assert_ok(ga_read(sums, sizeof sums, GA_F32, ga_sum(GA_NEW, power, GA_AXES(1))));
    for (int k = 0; k < ROWS; k++)
        cr_assert_float_eq(sums[k], powf((float)(LENGTH * (k + 2)), 2), 1e-2);

    int8_t doubled[5];
    ga_array *bytes = ga_from_host(q, GA_I8, GA_SHAPE(5), steps);
    ga_array *flat = ga_add(GA_NEW, bytes, bytes);
    assert_ok(ga_read(doubled, sizeof doubled, GA_I8, flat));
    cr_assert_arr_eq(doubled, ((int8_t[]){0, 2, 4, 6, 8}), sizeof doubled);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(emulator, finds_no_fault_in_narrow_misaligned_arrays)
{
    enum { LENGTH = 67 };
    ga_queue *q = open_emulator();
    ga_scope scope = ga_scope_begin();
    int16_t ramp[LENGTH], sums[LENGTH - 1];
    for (int k = 0; k < LENGTH; k++)
        ramp[k] = (int16_t)k;
    ga_array *a = ga_from_host(q, GA_I16, GA_SHAPE(LENGTH), ramp);
    assert_ok(
        ga_read(sums, sizeof sums, GA_I16, ga_add(GA_NEW, ga_slice(a, "1:"), ga_slice(a, ":-1"))));
    for (int k = 0; k < LENGTH - 1; k++)
        cr_assert_eq(sums[k], 2 * k + 1);
    assert_ok(ga_read(sums, 64 * sizeof *sums, GA_I16, ga_copy(GA_NEW, ga_slice(a, "3:"))));
    cr_assert_eq(sums[63], 66);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(emulator, refuses_user_events)
{
    ga_queue *q = open_emulator();
    silence_errors();
    cr_assert_null(ga_user_event(ga_queue_context(q)));
    assert_failed(GA_ERR_UNSUPPORTED, "no user events");
    ga_queue_free(q);
}

Test(emulator, says_what_to_install)
{
    silence_errors();
    const char *const not_oclgrind[] = {path_in(temporary_folder(), "absent.so"), "libm.so.6"};
    for (int k = 0; k < 2; k++) {
        setenv("GPUARRAY_OCLGRIND", not_oclgrind[k], 1);
        cr_assert_null(ga_queue_open("emulator"));
        cr_assert(strstr(ga_last_error(), not_oclgrind[k]));
        assert_failed(GA_ERR_NO_DEVICE, "install it (the package oclgrind");
    }
}
