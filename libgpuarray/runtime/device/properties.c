/* What the user may ask of a device. */
#include "base/integer.h"
#include "runtime/device/device.h"

int64_t ga_device_trait(const ga_device *device, ga_trait_id id)
{
    GA_ENTER();
    if (!device) {
        ga_fail_null_argument("the device");
        return -1;
    }
    const int64_t traits[] = {
        [GA_TRAIT_TYPE] = device->type,
        [GA_TRAIT_COMPUTE_UNITS] = device->traits.compute_units,
        [GA_TRAIT_MAX_GROUP_SIZE] = device->traits.max_group_size,
        [GA_TRAIT_MEMORY_BYTES] = device->memory_bytes,
        [GA_TRAIT_MAX_BUFFER_BYTES] = device->traits.max_buffer_bytes,
        [GA_TRAIT_LOCAL_BYTES] = device->traits.local_bytes,
        [GA_TRAIT_SHARES_HOST_MEMORY] = device->shares_host_memory,
        [GA_TRAIT_HAS_FP64] = device->traits.has_fp64,
        [GA_TRAIT_MAX_SUB_DEVICES] = device->max_sub_devices,
    };
    if ((unsigned)id < GA_LENGTH(traits))
        return traits[id];
    ga_record_failure(GA_ERR_ARGUMENT, "there is no trait %d", (int)id);
    return -1;
}

const char *ga_device_text(const ga_device *device, ga_text_id id)
{
    GA_ENTER();
    if (!device) {
        ga_fail_null_argument("the device");
        return "";
    }
    const char *const texts[] = {
        [GA_TEXT_NAME] = device->name,
        [GA_TEXT_FILTER] = device->filter,
        [GA_TEXT_VENDOR] = device->vendor,
        [GA_TEXT_VERSION] = device->version,
        [GA_TEXT_DRIVER_VERSION] = device->driver_version,
        [GA_TEXT_PLATFORM] = device->platform_name,
        [GA_TEXT_PLATFORM_VERSION] = device->platform_version,
    };
    if ((unsigned)id < GA_LENGTH(texts))
        return texts[id];
    ga_record_failure(GA_ERR_ARGUMENT, "there is no text %d", (int)id);
    return "";
}

const char *ga_device_name(const ga_device *device)
{
    return device ? device->name : "";
}

const ga_device *ga_device_parent(const ga_device *device)
{
    return device ? device->parent : NULL;
}
