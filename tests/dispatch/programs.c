#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/device/device.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"
#include "support/kernels.h"

TestSuite(programs, .init = silence_errors);

static const char *use_empty_cache(void)
{
    const char *folder = temporary_folder();
    setenv("GPUARRAY_CACHE_DIR", folder, 1);
    return folder;
}

static const char *only_file(const char *folder, const char *pattern)
{
    glob_t found;
    cr_assert_eq(glob(path_in(folder, pattern), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, 1);
    const char *path = path_in("", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* Runs 3 + 4 on the queue, and gives its context's builds so far, or -1 for a wrong result. */
static int builds_after_adding(ga_queue *queue)
{
    int32_t values[COUNT] = {3};
    ga_buffer *x = queue ? ga_buffer_new(queue, BYTES) : NULL;
    const bool right = x && ga_buffer_write(queue, x, 0, values, BYTES) == GA_OK &&
                       run_map(queue, ADD, x, x, 4) == GA_OK &&
                       ga_buffer_read(queue, x, 0, values, BYTES) == GA_OK && values[0] == 7;
    ga_buffer_release(x);
    return right ? (int)ga_counter(queue, GA_COUNT_BUILDS) : -1;
}

static int builds_in_new_context(void)
{
    ga_queue *queue = open_queue();
    const int builds = builds_after_adding(queue);
    cr_assert_eq(builds + ga_counter(queue, GA_COUNT_DISK_HITS), 1);
    ga_queue_free(queue);
    return builds;
}

/* The child ends with its queue open, as many programs do. */
static int builds_in_new_process(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(builds_after_adding(ga_queue_open(NULL)));
    int status;
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

Test(programs, a_second_request_makes_no_text)
{
    ga_queue *queue = open_queue();
    ga_program *first, *second;
    assert_ok(get_probe(queue, MAP_PARAMETERS, ADD, NULL, &first));
    assert_ok(get_probe(queue, "not part of the key, and not OpenCL C", ADD, NULL, &second));
    cr_assert_eq(first, second);
    cr_assert_eq(ga_counter(queue, GA_COUNT_CACHE_HITS), 1);
    cr_assert_eq(ga_counter(queue, GA_COUNT_CACHED_KERNELS), 1);
    ga_program_release(first);
    ga_program_release(second);
    ga_queue_free(queue);
}

Test(programs, a_second_process_builds_nothing)
{
    use_empty_cache();
    cr_assert_eq(builds_in_new_process(), 1);
    cr_assert_eq(builds_in_new_process(), 0);
}

static void empty(int file, off_t size)
{
    cr_assert(size > 0 && ftruncate(file, 0) == 0);
}

static void halve(int file, off_t size)
{
    cr_assert_eq(ftruncate(file, size / 2), 0);
}

static void change_a_byte(int file, off_t size)
{
    unsigned char byte;
    cr_assert_eq(pread(file, &byte, 1, size / 2), 1);
    cr_assert_eq(pwrite(file, &(unsigned char){byte ^ 1}, 1, size / 2), 1);
}

Test(programs, a_damaged_entry_is_rebuilt_and_replaced)
{
    const char *folder = use_empty_cache();
    cr_assert_eq(builds_in_new_context(), 1);
    const char *entry = only_file(folder, "kernels/*");
    void (*const damages[])(int file, off_t size) = {empty, halve, change_a_byte};
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        const int file = open(entry, O_RDWR);
        damages[i](file, lseek(file, 0, SEEK_END));
        close(file);
        cr_assert_eq(builds_in_new_context(), 1, "damage %zu", i);
        cr_assert_eq(builds_in_new_context(), 0, "damage %zu", i);
    }
}

Test(programs, another_body_option_or_driver_is_a_miss)
{
    use_empty_cache();
    cr_assert_eq(builds_in_new_context(), 1);

    ga_queue *queue = open_queue();
    ga_program *other_body, *other_option;
    assert_ok(get_probe(queue, MAP_PARAMETERS, MULTIPLY, NULL, &other_body));
    assert_ok(get_probe(queue, MAP_PARAMETERS, ADD, "-DUNUSED", &other_option));
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), 2);
    ga_device *device = (ga_device *)ga_queue_device(queue);
    ga_program_release(other_body);
    ga_program_release(other_option);
    ga_queue_free(queue);

    cr_assert_eq(builds_in_new_context(), 0);
    device->driver_version[0]++;
    cr_assert_eq(builds_in_new_context(), 1);
}

Test(programs, a_cache_that_cannot_be_used_only_costs_time)
{
    const char *file = path_in(temporary_folder(), "file");
    fclose(fopen(file, "w"));
    setenv("GPUARRAY_CACHE_DIR", path_in(file, "cache"), 1);
    cr_assert_eq(builds_in_new_context(), 1);
    cr_assert_eq(builds_in_new_context(), 1);
    cr_assert_eq(ga_last_status(), GA_OK);
}

Test(programs, a_failed_build_is_remembered_with_its_log)
{
    ga_queue *queue = open_queue();
    ga_program *program;
    const bool before = ga_mute_failures(true);
    cr_assert_eq(get_probe(queue, "void", "undeclared_name++;", NULL, &program), GA_ERR_BUILD);
    cr_assert_eq(ga_last_status(), GA_ERR_BUILD);
    ga_mute_failures(before);
    cr_assert_eq(ga_last_status(), GA_OK);

    cr_assert_eq(get_probe(queue, "void", "undeclared_name++;", NULL, &program), GA_ERR_BUILD);
    cr_assert_null(program);
    assert_failed(GA_ERR_BUILD, "undeclared_name");
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), 1);
    ga_queue_free(queue);
}

Test(programs, the_dump_holds_each_source_with_its_options)
{
    const char *folder = path_in(temporary_folder(), "new/dump");
    setenv("GPUARRAY_DUMP", folder, 1);
    builds_in_new_context();

    char text[1024] = "";
    const char *source = only_file(folder, "probe-*.cl");
    FILE *file = fopen(source, "r");
    cr_assert_gt(fread(text, 1, sizeof text - 1, file), 0);
    fclose(file);
    cr_assert(strstr(text, ADD) && strstr(text, "// Options: -cl-std=CL1.2"), "%s", text);

    setenv("GPUARRAY_DUMP", source, 1);
    ga_queue *queue = open_queue();
    cr_assert_eq(builds_after_adding(queue), -1);
    assert_failed(GA_ERR_IO, "GPUARRAY_DUMP: cannot make the folder");
    ga_queue_free(queue);
}

Test(programs, are_not_saved_while_a_kernel_may_be_running)
{
    const char *folder = use_empty_cache();
    ga_queue *queue = open_queue();
    if (!ga_queue_device(queue)->compiles_at_launch)
        cr_skip_test("only PoCL's binaries are saved after the launch");
    ga_context *context = ga_context_new(ga_context_devices(ga_queue_context(queue)));
    ga_queue *busy = ga_queue_new(context, 0, 0);
    ga_buffer *x = buffer_of(busy, 1);

    ga_event *earlier = ga_queue_mark(busy);
    queue_hold *hold = hold_queue(busy);
    assert_ok(run_map(busy, ADD, x, x, 1));
    assert_ok(ga_event_wait(earlier));
    cr_assert_eq(builds_after_adding(queue), 1);
    cr_assert_eq(glob(path_in(folder, "kernels/*"), 0, NULL, &(glob_t){0}), GLOB_NOMATCH);

    lift_hold(hold);
    cr_assert(holds(busy, x, 2));
    only_file(folder, "kernels/*");
    ga_event_free(earlier);
    ga_buffer_release(x);
    ga_queue_free(busy);
    ga_context_free(context);
    ga_queue_free(queue);
}
