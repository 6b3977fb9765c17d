/* Device filters, over made-up devices. Neither case nor a later alternative changes a choice. */
#include "base/text.h"
#include "fuzz.h"
#include "runtime/device/device.h"

static const ga_device devices[] = {
    {.type = GA_DEVICE_GPU, .name = "NVIDIA GeForce RTX 4090", .platform_name = "NVIDIA CUDA"},
    {.type = GA_DEVICE_GPU, .name = "gfx90a:sramecc+", .platform_name = "AMD"},
    {.type = GA_DEVICE_ACCELERATOR, .name = "", .platform_name = "Gate, Array"},
    {.type = GA_DEVICE_CPU, .name = "pthread-haswell", .platform_name = "Portable"},
};

/* The device's place, or the failure's status negated. */
static int choose(const char *filter, int device_count)
{
    const ga_device *chosen = NULL;
    const ga_device_list list = {.devices = devices, .count = device_count};
    const ga_status status = ga_choose_device(list, filter, "the filter", &chosen);
    if (!succeeded(status))
        return -(int)status;
    require(chosen >= devices && chosen < devices + device_count);
    return (int)(chosen - devices);
}

void fuzz(char *bytes, size_t size)
{
    setenv("GPUARRAY_OCLGRIND", "/dev/null", 1); /* so that "emulator" loads no driver */
    require(choose(bytes, 0) < 0);
    const int choice = choose(bytes, GA_LENGTH(devices));

    for (size_t i = 0; i < size; i++)
        if (bytes[i] >= 'a' && bytes[i] <= 'z')
            bytes[i] += 'A' - 'a';
    require(choose(bytes, GA_LENGTH(devices)) == choice);

    if (choice >= 0 && *bytes) {
        ga_text longer = {0};
        ga_text_format(&longer, "%s,cpu", bytes);
        const int again = choose(longer.bytes, GA_LENGTH(devices));
        require(again == choice || again == -GA_ERR_LIMIT);
        ga_text_free(&longer);
    }
}
