#include "tune/observers/observers.h"

#include "base/integer.h"

static const ga_observer *const built_in[] = {
    [GA_OBSERVE_MEMORY] = &ga_memory_observer,
    [GA_OBSERVE_REGISTERS] = &ga_registers_observer,
    [GA_OBSERVE_NVML] = &ga_nvml_observer,
};

const ga_observer *ga_builtin_observer(ga_observer_id id)
{
    GA_ENTER();
    if ((unsigned)id >= GA_LENGTH(built_in))
        return ga_fail_null(GA_ERR_ARGUMENT, "%d is not a ga_observer_id", (int)id);
    return built_in[id];
}

bool ga_can_observe(const ga_device *device, ga_observer_id id)
{
    const bool was_muted = ga_mute_failures(true);
    const ga_observer *observer = ga_builtin_observer(id);
    ga_observation seen = {.state = observer ? observer->user : NULL, .device = device};
    const bool works = observer && observer->setup(&seen) == GA_OK;
    if (works && observer->teardown)
        observer->teardown(&seen);
    ga_mute_failures(was_muted);
    return works;
}

ga_status ga_check_has_device(const ga_observation *seen, const char *what)
{
    if (!seen->device)
        return ga_fail(GA_ERR_UNSUPPORTED, "%s can be observed of a kernel, not on the host", what);
    return GA_OK;
}
