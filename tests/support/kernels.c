#include "support/kernels.h"

#include <stdio.h>

#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"

const ga_grid probe_grid = {.rank = 1, .global = {COUNT}, .local = {1}};

typedef struct probe {
    const char *parameters, *body;
} probe;

static void write_probe(ga_text *source, const void *subject)
{
    const probe *parts = subject;
    ga_text_format(source,
                   "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void probe(%s)\n"
                   "{\n    const int i = get_global_id(0);\n    %s\n}\n",
                   parts->parameters, parts->body);
}

ga_status get_probe(ga_queue *queue, const char *parameters, const char *body, const char *options,
                    ga_program **program)
{
    char key[512];
    snprintf(key, sizeof key, "%s\n%s", body, options ? options : "");
    const probe parts = {parameters, body};
    const ga_program_request request = {key,     strlen(key), "probe",
                                        options, write_probe, .subject = &parts};
    return ga_program_get(queue, &request, program);
}

ga_status run_map(ga_queue *queue, const char *body, ga_buffer *y, ga_buffer *x, int32_t n)
{
    ga_program *program;
    ga_status status = get_probe(queue, MAP_PARAMETERS, body, NULL, &program);
    const ga_argument arguments[] = {
        {GA_ARGUMENT_WRITE, .buffer = y},
        {GA_ARGUMENT_READ, .buffer = x},
        {GA_ARGUMENT_VALUE, .value = &n, .size = sizeof n},
    };
    if (status == GA_OK)
        status = ga_dispatch(queue, program, &probe_grid, arguments, 3, NULL);
    ga_program_release(program);
    return status;
}

ga_buffer *buffer_of(ga_queue *queue, int32_t value)
{
    int32_t values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = value;
    ga_buffer *buffer = ga_buffer_new(queue, BYTES);
    cr_assert_not_null(buffer, "%s", ga_last_error());
    assert_ok(ga_buffer_write(queue, buffer, 0, values, BYTES));
    return buffer;
}

bool holds(ga_queue *queue, ga_buffer *buffer, int32_t value)
{
    int32_t values[COUNT];
    bool all = ga_buffer_read(queue, buffer, 0, values, BYTES) == GA_OK;
    for (int i = 0; i < COUNT; i++)
        all = all && values[i] == value;
    return all;
}
