/* Programs as the driver makes them, from source or from a binary. */
#include "base/hush.h"
#include "base/integer.h"
#include "base/memory.h"
#include "dispatch/large_stack.h"
#include "dispatch/log.h"
#include "dispatch/program.h"
#include "dispatch/spirv.h"

ga_program *ga_program_retain(ga_program *program)
{
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
    return program;
}

static void destroy(ga_program *program)
{
    if (program->kernel)
        clReleaseKernel(program->kernel);
    if (program->handle)
        clReleaseProgram(program->handle);
    free(program->bindings);
    free(program->failure);
    free(program->entry);
    free(program);
}

void ga_program_release(ga_program *program)
{
    while (program && --program->references == 0 && !ga_in_forked_child) {
        ga_program *next = program->sibling;
        destroy(program);
        program = next;
    }
}

int ga_program_max_group(const ga_program *program)
{
    return (int)program->max_group_size;
}

static ga_program *new_program(const char *entry)
{
    ga_program *program = calloc(1, sizeof *program);
    if (!program || !(program->entry = strdup(entry))) {
        free(program);
        return NULL;
    }
    atomic_init(&program->references, 1);
    return program;
}

/* Call it before any argument is set, since local arguments would add to the reported local memory.
 */
static cl_int query_limits(ga_program *program, const ga_device *device)
{
    size_t reported = 1, *required = program->required_group;
    cl_ulong local_bytes = 0;
    size_t extents[16] = {0}; /* a device may have more than three */
    const cl_int codes[] = {
        clGetKernelWorkGroupInfo(program->kernel, device->handle, CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof reported, &reported, NULL),
        clGetKernelWorkGroupInfo(program->kernel, device->handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                 sizeof program->required_group, required, NULL),
        clGetKernelWorkGroupInfo(program->kernel, device->handle, CL_KERNEL_LOCAL_MEM_SIZE,
                                 sizeof local_bytes, &local_bytes, NULL),
        clGetDeviceInfo(device->handle, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents,
                        NULL),
    };
    for (int i = 0; i < GA_LENGTH(codes); i++)
        if (codes[i] != CL_SUCCESS)
            return codes[i];
    program->local_bytes = (int64_t)local_bytes;
    memcpy(program->max_group_extents, extents, sizeof program->max_group_extents);

    /* NVIDIA's driver may report less than the declared size, which its compiler has made fit. */
    const size_t fitted = device->traits.is_nvidia ? required[0] * required[1] * required[2] : 0;
    program->max_group_size =
        ga_lesser(ga_larger((int64_t)reported, (int64_t)fitted), device->traits.max_group_size);
    return CL_SUCCESS;
}

/* Takes a program from a built handle to a kernel that is ready to launch. */
static cl_int make_kernel(ga_program *program, const ga_device *device)
{
    cl_int code;
    cl_uint count = 0;
    program->is_built = true;
    program->kernel = clCreateKernel(program->handle, program->entry, &code);
    if (code == CL_SUCCESS)
        code = clGetKernelInfo(program->kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (code == CL_SUCCESS)
        code = query_limits(program, device);
    if (code != CL_SUCCESS)
        return code;

    program->parameter_count = (int)count;
    program->bindings = calloc(count + 1, sizeof *program->bindings);
    return program->bindings ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

typedef struct compilation {
    cl_program handle;
    const ga_build *build;
    cl_int code;
} compilation;

static void run_compiler(void *subject)
{
    compilation *c = subject;
    c->code = clBuildProgram(c->handle, 1, &c->build->device->handle, c->build->options.bytes, NULL,
                             NULL);
}

static cl_int build_handle(cl_program handle, const ga_build *build)
{
    compilation c = {handle, build, CL_SUCCESS};
    if (strstr(build->options.bytes, " -w")) {
        ga_call_with_large_stack(run_compiler, &c);
        return c.code;
    }
    const ga_hush hush = ga_hush_begin();
    ga_call_with_large_stack(run_compiler, &c);
    ga_hush_end(hush);
    return c.code;
}

static cl_int build_kernel(ga_program *program, const ga_build *build)
{
    const cl_int code = build_handle(program->handle, build);
    return code == CL_SUCCESS ? make_kernel(program, build->device) : code;
}

/* Other failures, such as a lack of memory, might not happen again. */
static bool is_fault_of_source(cl_int code)
{
    return code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS ||
           code == CL_INVALID_KERNEL_NAME || code == CL_INVALID_BINARY;
}

static ga_status note_failure(ga_program *program, const ga_build *build, cl_int code)
{
    char *log = NULL;
    if (!program->is_built)
        GA_TRY(ga_program_log(program, build->device, &log));
    ga_text message = {0};
    ga_text_format(&message, "%s%s", ga_driver_code_name(code), log && *log ? "\n" : "");
    if (log)
        ga_relocate_log(&message, log, build->is_spirv ? "" : build->source.bytes);
    free(log);
    program->failure = message.bytes;
    return message.status;
}

/* Hands `made` over, with its failure if that is the source's fault, or releases it. */
static ga_status conclude(ga_program *made, const ga_build *build, cl_int code,
                          ga_program **program)
{
    const ga_status status = made && is_fault_of_source(code)
                                 ? note_failure(made, build, code)
                                 : ga_driver_status(code, "build a kernel");
    if (status == GA_OK)
        *program = made;
    else
        ga_program_release(made);
    return status;
}

ga_status ga_program_compile(const ga_build *build, ga_program **program)
{
    ga_spirv_loader *load_spirv = NULL;
    if (build->is_spirv)
        GA_TRY(ga_spirv_loader_of(build->device, &load_spirv));

    const char *source = build->source.bytes;
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    ga_program *made = new_program(build->entry);
    if (made)
        made->handle = load_spirv
                           ? load_spirv(build->context, source, build->source.length, &code)
                           : clCreateProgramWithSource(build->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = build_kernel(made, build);
    return conclude(made, build, code, program);
}

static ga_status make_sibling(const ga_program *first, const ga_device *device, const char *entry,
                              ga_program **sibling)
{
    ga_program *made = new_program(entry);
    cl_int code = made ? clRetainProgram(first->handle) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS) {
        made->handle = first->handle;
        code = make_kernel(made, device);
    }
    return conclude(made, &(ga_build){.device = device}, code, sibling);
}

/* The chain of siblings only grows at its end. A thread that loses the race to append goes on
 * searching. */
ga_status ga_program_sibling(ga_program *first, const ga_device *device, const char *entry,
                             ga_program **sibling)
{
    ga_program *at = first;
    for (; strcmp(at->entry, entry) != 0; at = at->sibling) {
        if (at->sibling)
            continue;
        ga_program *made = NULL, *none = NULL;
        GA_TRY(make_sibling(first, device, entry, &made));
        if (!atomic_compare_exchange_strong(&at->sibling, &none, made))
            ga_program_release(made);
    }
    *sibling = ga_program_retain(at);
    return GA_OK;
}

ga_program *ga_program_load(const ga_build *build, const void *binary, size_t size)
{
    ga_program *program = new_program(build->entry);
    if (!program)
        return NULL;
    const unsigned char *bytes = binary;
    cl_int code;
    program->handle = clCreateProgramWithBinary(build->context, 1, &build->device->handle, &size,
                                                &bytes, NULL, &code);
    if (code == CL_SUCCESS && build_kernel(program, build) == CL_SUCCESS)
        return program;
    ga_program_release(program);
    return NULL;
}

/* The driver lists a binary for each device of the context, and all but one are empty. */
static void *query_binary(const ga_program *program, size_t *size)
{
    size_t list_bytes = 0;
    clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, 0, NULL, &list_bytes);
    const size_t count = list_bytes / sizeof(size_t);
    size_t *sizes = calloc(count + 1, sizeof *sizes);
    void **binaries = calloc(count + 1, sizeof *binaries);
    void *binary = NULL;
    if (sizes && binaries)
        clGetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, list_bytes, sizes, NULL);
    for (size_t i = 0; sizes && binaries && i < count && !binary; i++) {
        *size = sizes[i];
        binary = binaries[i] = *size > 0 ? malloc(*size) : NULL;
    }
    if (binary && clGetProgramInfo(program->handle, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                                   (void *)binaries, NULL) != CL_SUCCESS) {
        free(binary);
        binary = NULL;
    }
    free(sizes);
    free((void *)binaries);
    return binary;
}

typedef struct binary_query {
    const ga_program *program;
    void *binary;
    size_t size;
} binary_query;

static void run_binary_query(void *subject)
{
    binary_query *query = subject;
    query->binary = query_binary(query->program, &query->size);
}

/* PoCL runs its compiler again to answer this. */
void *ga_program_binary(const ga_program *program, size_t *size)
{
    binary_query query = {.program = program};
    ga_call_with_large_stack(run_binary_query, &query);
    *size = query.size;
    return query.binary;
}

ga_status ga_program_log(const ga_program *program, const ga_device *device, char **log)
{
    size_t size = 0;
    cl_int code = clGetProgramBuildInfo(program->handle, device->handle, CL_PROGRAM_BUILD_LOG, 0,
                                        NULL, &size);
    *log = ga_allocate(size + 1, 1);
    if (!*log)
        return GA_ERR_MEMORY;
    if (code == CL_SUCCESS)
        code = clGetProgramBuildInfo(program->handle, device->handle, CL_PROGRAM_BUILD_LOG, size,
                                     *log, NULL);
    if (!ga_driver_is_exhausted(code))
        return GA_OK;
    free(*log);
    *log = NULL;
    return ga_driver_status(code, "read a build's log");
}
