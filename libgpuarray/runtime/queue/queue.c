#include "runtime/queue/queue.h"

#include "base/cache_folder.h"
#include "base/memory.h"
#include "base/setting.h"
#include "runtime/device/tuned.h"
#include "runtime/queue/queue_private.h"
#include "runtime/queue/wait.h"

static ga_status override_style(const ga_device *device, ga_kernel_style *style)
{
    ga_setting setting;
    ga_read_setting("GPUARRAY_KERNEL_STYLE", &setting);
    if (ga_setting_is(&setting, "gpu"))
        *style = GA_STYLE_GPU;
    else if (ga_setting_is(&setting, "cpu"))
        *style = device->is_mesa ? GA_STYLE_GPU : GA_STYLE_CPU;
    else if (setting.kind != GA_SETTING_UNSET && setting.kind != GA_SETTING_OFF)
        return ga_fail(GA_ERR_ARGUMENT, "GPUARRAY_KERNEL_STYLE is \"%.100s\": use gpu or cpu",
                       setting.text);
    return GA_OK;
}

static ga_status override_waiting(ga_traits *traits)
{
    ga_setting setting;
    ga_read_setting("GPUARRAY_GROUPS_WAIT", &setting);
    if (setting.kind != GA_SETTING_UNSET)
        GA_TRY(ga_read_switch("GPUARRAY_GROUPS_WAIT", &traits->groups_wait));
    traits->groups_wait &= traits->style == GA_STYLE_GPU;
    return GA_OK;
}

bool ga_queue_verifies(const ga_queue *queue)
{
    return queue->verifies;
}

bool ga_queue_trusts_driver(const ga_queue *queue)
{
    return queue->trusts_driver;
}

ga_queue *ga_queue_around(ga_context *context, const ga_device *device, cl_command_queue handle)
{
    if (ga_check_device_fits(device) != GA_OK)
        return NULL;
    ga_traits traits = device->traits;
    traits.tuning = ga_tuned_load(device);
    bool verifies;
    if (ga_check_cache_folder() != GA_OK || override_style(device, &traits.style) != GA_OK ||
        override_waiting(&traits) != GA_OK || ga_read_switch("GPUARRAY_VERIFY", &verifies) != GA_OK)
        return NULL;
    ga_queue *queue = ga_allocate(1, sizeof *queue);
    if (!queue)
        return NULL;
    if (ga_throttle_init(&queue->throttle) != GA_OK) {
        free(queue);
        return NULL;
    }
    clRetainCommandQueue(handle);
    queue->handle = handle;
    queue->context = ga_context_retain(context);
    queue->device = device;
    queue->traits = traits;
    queue->verifies = verifies;
    queue->trusts_driver = ga_driver_is_tested(device, traits.style);
    atomic_init(&queue->references, 1);
    ga_staging_init(&queue->staging);
    ga_bounce_buffer_init(&queue->bounce_buffer);
    queue->uses_bounce_buffer = !device->shares_host_memory;
    queue->bypass = (ga_bypass){.context = ga_context_handle(context), .device = device->handle};
    ga_profiler_init(&queue->profiler, handle, device->name);
    ga_timeline_join(&queue->timeline, ga_context_timelines(context), handle);
    ga_faults_join(&queue->faults, ga_context_faults(context), &queue->timeline, &queue->bypass);
    return queue;
}

/* The wait lets other queues forget this one, and keeps a driver's threads from outliving main. It
 * is also the last chance to report the work's faults. */
static void destroy(ga_queue *queue)
{
    ga_context *context = queue->context;
    ga_bounce_buffer_destroy(&queue->bounce_buffer, queue->handle);
    const uint64_t last = ga_before_wait(queue);
    if (ga_driver_status(clFinish(queue->handle), "finish the queue's work") == GA_OK)
        ga_report_faults(queue, last, NULL);
    ga_timeline_leave(&queue->timeline);
    ga_faults_leave(&queue->faults);
    ga_buffer_release(queue->signals);

    ga_profiler_destroy(&queue->profiler);
    ga_throttle_destroy(&queue->throttle);
    ga_bypass_destroy(&queue->bypass);
    ga_staging_destroy(&queue->staging);
    clReleaseCommandQueue(queue->handle);
    free(queue);
    ga_context_free(context);
}

static ga_status check_new(const ga_context *context, int device, unsigned flags)
{
    if (!context)
        return ga_fail_null_argument("the context");
    const int count = ga_context_devices(context).n;
    if (device < 0 || device >= count)
        return ga_fail(GA_ERR_ARGUMENT, "there is no device %d among the %d of the %s", device,
                       count, ga_context_describe(context));
    if (flags & ~(unsigned)GA_QUEUE_TIMED)
        return ga_fail(GA_ERR_ARGUMENT, "flags is %#x, and the only flag is GA_QUEUE_TIMED", flags);
    return ga_refuse_forked_child();
}

static ga_queue *create(ga_context *context, const ga_device *device, bool timed)
{
    cl_int code;
    cl_command_queue handle = clCreateCommandQueue(ga_context_handle(context), device->handle,
                                                   timed ? CL_QUEUE_PROFILING_ENABLE : 0, &code);
    if (ga_driver_status(code, "create a queue") != GA_OK)
        return NULL;
    ga_queue *queue = ga_queue_around(context, device, handle);
    clReleaseCommandQueue(handle);
    return queue;
}

ga_queue *ga_queue_new(ga_context *context, int device, unsigned flags)
{
    GA_ENTER();
    bool profiled;
    if (check_new(context, device, flags) != GA_OK || ga_process_profile_wanted(&profiled) != GA_OK)
        return NULL;
    ga_queue *queue =
        create(context, ga_context_devices(context).v[device], flags & GA_QUEUE_TIMED || profiled);
    if (queue && profiled)
        ga_profiler_join_process_profile(&queue->profiler);
    return queue;
}

ga_queue *ga_queue_new_aside(const ga_queue *like)
{
    ga_context *context = ga_context_new((ga_devices){&like->device, 1});
    ga_queue *queue = context ? create(context, like->device, false) : NULL;
    ga_context_free(context);
    if (!queue)
        return NULL;
    queue->traits.style = like->traits.style;
    queue->traits.groups_wait = like->traits.groups_wait;
    queue->traits.tuning = GA_DEFAULT_TUNING;
    queue->verifies = false;
    queue->trusts_driver = true;
    return queue;
}

ga_queue *ga_queue_open(const char *filter)
{
    GA_ENTER();
    ga_context *context = ga_context_open(filter);
    ga_queue *queue = context ? ga_queue_new(context, 0, 0) : NULL;
    ga_context_free(context);
    return queue;
}

ga_queue *ga_queue_retain(ga_queue *queue)
{
    if (queue)
        atomic_fetch_add_explicit(&queue->references, 1, memory_order_relaxed);
    return queue;
}

void ga_queue_release(ga_queue *queue)
{
    if (queue && --queue->references == 0 && !ga_in_forked_child)
        destroy(queue);
}

void ga_queue_free(ga_queue *q)
{
    GA_ENTER();
    ga_queue_release(q);
}

void ga_queue_trim(ga_queue *q)
{
    if (q && !ga_in_forked_child)
        ga_context_trim(q->context);
}

ga_context *ga_context_of(const ga_queue *queue)
{
    return queue->context;
}

cl_command_queue ga_queue_handle(const ga_queue *queue)
{
    return queue->handle;
}

const ga_traits *ga_queue_traits(const ga_queue *queue)
{
    return &queue->traits;
}

void ga_queue_set_tuning(ga_queue *queue, ga_tuning tuning)
{
    queue->traits.tuning = tuning;
}

const ga_device *ga_queue_device(const ga_queue *q)
{
    return q ? q->device : NULL;
}

ga_context *ga_queue_context(const ga_queue *q)
{
    return q ? q->context : NULL;
}

const char *ga_queue_kernel_style(const ga_queue *q)
{
    return !q ? "" : q->traits.style == GA_STYLE_GPU ? "gpu" : "cpu";
}

int64_t ga_counter(const ga_queue *q, ga_counter_id id)
{
    GA_ENTER();
    if (!q) {
        ga_fail_null_argument("the queue");
        return -1;
    }
    if ((unsigned)id >= GA_COUNTERS) {
        ga_record_failure(GA_ERR_ARGUMENT, "there is no counter %d", (int)id);
        return -1;
    }
    return ga_counters_get(ga_context_counters(q->context), id);
}
