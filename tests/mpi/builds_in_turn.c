/* Preloaded into the ranks of a test. Ranks that start together would each compile the same kernel.
 * If they take turns, all but the first find it in the driver's cache. PoCL compiles in two steps,
 * the second at a kernel's first launch. $GPUARRAY_TEST_BUILD_LOCK names the file to lock. */
#define _GNU_SOURCE
#include <CL/cl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

/* The turn ends when the descriptor is closed. */
static int take_turn(void)
{
    const char *path = getenv("GPUARRAY_TEST_BUILD_LOCK");
    const int lock = path ? open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    flock(lock, LOCK_EX);
    return lock;
}

static bool is_new(cl_kernel kernel)
{
    static cl_kernel seen[1024];
    for (size_t i = 0; i < sizeof seen / sizeof *seen && seen[i] != kernel; i++) {
        if (!seen[i]) {
            seen[i] = kernel;
            return true;
        }
    }
    return false;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *),
                      void *user_data)
{
    const int turn = take_turn();
    const cl_int code =
        REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    close(turn);
    return code;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    const int turn = is_new(kernel) ? take_turn() : -1;
    const cl_int code = REAL(clEnqueueNDRangeKernel)(
        command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
        num_events_in_wait_list, event_wait_list, event);
    if (turn >= 0) {
        clFinish(command_queue);
        close(turn);
    }
    return code;
}
