/* OpenCL has no query for registers. NVIDIA's compiler tells of them in its log, but only when it
 * has really run:
 *
 *     ptxas info    : Compiling entry function 'scale' for 'sm_90'
 *     ptxas info    : Used 12 registers, used 0 barriers */
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "tune/observers/observers.h"

int ga_registers_in_log(const char *log, const char *entry)
{
    static const char opening[] = "entry function '", used[] = ": Used ";
    for (const char *at = log; (at = strstr(at, opening));) {
        at += strlen(opening);
        if (strncmp(at, entry, strlen(entry)) != 0 || at[strlen(entry)] != '\'')
            continue;
        const char *next = strstr(at, opening), *count = strstr(at, used);
        if (!count || (next && next < count))
            return -1;
        char *end;
        const long registers = strtol(count + strlen(used), &end, 10);
        const bool is_count = strncmp(end, " register", strlen(" register")) == 0;
        return is_count && registers >= 0 && registers <= INT16_MAX ? (int)registers : -1;
    }
    return -1;
}

/* A kernel of a name that was never seen makes the source new, and its PTX too. */
static cl_program create_unique(cl_context context, const char *source, cl_int *code)
{
    static atomic_uint made;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char unique[128];
    snprintf(unique, sizeof unique, "\n__kernel void ga_unique_%lld_%ld_%ld_%u(void) {}\n",
             (long long)now.tv_sec, now.tv_nsec, (long)getpid(), ++made);
    return clCreateProgramWithSource(context, 2, (const char *[]){source, unique}, NULL, code);
}

/* Appends a text of a program's build. */
static ga_status add_build_text(ga_text *text, cl_program program, cl_device_id device,
                                cl_program_build_info what)
{
    size_t size = 0;
    cl_int code = clGetProgramBuildInfo(program, device, what, 0, NULL, &size);
    char *bytes = ga_allocate(size + 1, 1);
    if (!bytes)
        return GA_ERR_MEMORY;
    if (code == CL_SUCCESS && size > 0)
        code = clGetProgramBuildInfo(program, device, what, size, bytes, NULL);
    ga_text_add(text, bytes);
    free(bytes);
    return code == CL_SUCCESS ? text->status : ga_driver_status(code, "ask about a build");
}

static ga_status compile(const ga_observation *seen, const char *options, ga_text *log)
{
    cl_device_id device = ga_device_cl(seen->device);
    cl_context context = NULL;
    cl_int code =
        clGetKernelInfo(seen->kernel, CL_KERNEL_CONTEXT, sizeof context, (void *)&context, NULL);
    cl_program program = code == CL_SUCCESS ? create_unique(context, seen->source, &code) : NULL;
    if (code == CL_SUCCESS)
        code = clBuildProgram(program, 1, &device, options, NULL, NULL);
    const ga_status status = code == CL_SUCCESS
                                 ? add_build_text(log, program, device, CL_PROGRAM_BUILD_LOG)
                                 : ga_driver_status(code, "compile a kernel for its registers");
    if (program)
        clReleaseProgram(program);
    return status;
}

ga_status ga_compile_afresh(const ga_observation *seen, const char *options, ga_text *log)
{
    cl_program original = NULL;
    GA_TRY(ga_driver_status(
        clGetKernelInfo(seen->kernel, CL_KERNEL_PROGRAM, sizeof original, (void *)&original, NULL),
        "ask for a kernel's program"));
    ga_text all = {0};
    ga_text_format(&all, "%s ", options);
    ga_status status =
        add_build_text(&all, original, ga_device_cl(seen->device), CL_PROGRAM_BUILD_OPTIONS);
    if (status == GA_OK)
        status = compile(seen, all.bytes, log);
    ga_text_free(&all);
    return status;
}

static ga_status set_up(ga_observation *seen)
{
    GA_TRY(ga_check_has_device(seen, "registers"));
    const char *platform = ga_device_text(seen->device, GA_TEXT_PLATFORM);
    if (!strstr(platform, "NVIDIA"))
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "the platform \"%s\" does not tell a kernel's registers, as NVIDIA's does",
                       platform);
    return GA_OK;
}

static ga_status report(ga_observation *seen)
{
    char room[1024] = "";
    ga_text log = GA_TEXT_IN(room);
    ga_status status = ga_compile_afresh(seen, "-cl-nv-verbose", &log);
    const int registers = status == GA_OK ? ga_registers_in_log(log.bytes, seen->desc->name) : -1;
    if (registers >= 0)
        status = ga_report_number(seen, "registers", registers);
    else if (status == GA_OK)
        status = ga_fail(GA_ERR_UNSUPPORTED, "the build log tells no registers of %s: \"%s\"",
                         seen->desc->name, log.bytes);
    ga_text_free(&log);
    return status;
}

const ga_observer ga_registers_observer = {
    .struct_size = sizeof(ga_observer),
    .name = "registers",
    .setup = set_up,
    .results = report,
};
