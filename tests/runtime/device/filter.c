#include <string.h>

#include "base/integer.h"
#include "runtime/device/device.h"
#include "support/support.h"

static const ga_device devices[] = {
    {.type = GA_DEVICE_GPU, .name = "NVIDIA GeForce RTX 4090", .platform_name = "NVIDIA CUDA"},
    {.type = GA_DEVICE_GPU, .name = "gfx90a:sramecc+", .platform_name = "AMD"},
    {.type = GA_DEVICE_CPU,
     .name = "pthread-haswell",
     .platform_name = "Portable Computing Language"},
};
static const ga_device_list list = {.devices = devices, .count = GA_LENGTH(devices)};

Test(filter, picks_by_backend_type_number_or_name)
{
    const struct {
        const char *filter;
        int index;
    } cases[] = {
        {"", 0},
        {"opencl", 0},
        {"gpu", 0},
        {"GPU:1", 1},
        {"opencl:cpu:0", 2},
        {"2", 2},
        {"opencl:1", 1},
        {"opencl::2", 2},
        {"rtx 40", 0},
        {"4090", 0},
        {"gfx90a:sram", 1},
        {"portable", 2},
        {"PoCL,gpu", 2},
        {"gpu,oclgrind", 0},
        {"cpu,gpu", 2},
        {"accelerator, gpu:7 , cpu", 2},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        const ga_device *chosen;
        assert_ok(ga_choose_device(list, cases[i].filter, "the filter", &chosen));
        cr_assert_eq(chosen - devices, cases[i].index, "%s", cases[i].filter);
    }
}

Test(filter, says_what_is_wrong_with_one_that_picks_nothing)
{
    const struct {
        const char *filter;
        ga_status status;
        const char *fragment;
    } cases[] = {
        {"accelerator", GA_ERR_NO_DEVICE, "opencl:gpu:1 \"gfx90a:sramecc+\" (AMD), opencl:cpu:0"},
        {"gpu:2", GA_ERR_NO_DEVICE, "no device matches the filter \"gpu:2\""},
        {"9", GA_ERR_NO_DEVICE, "\"9\""},
        {"%s%n", GA_ERR_NO_DEVICE, "\"%s%n\""},
        {"cpu\r", GA_ERR_NO_DEVICE, "matches the filter \"cpu\\r\""},
        {"cuda", GA_ERR_UNSUPPORTED, "backend \"cuda\""},
        {"cpu,level_zero:gpu", GA_ERR_UNSUPPORTED, "backend \"level_zero\""},
        {"opencl:fpga", GA_ERR_ARGUMENT, "\"fpga\" out of place"},
        {"0:gpu", GA_ERR_ARGUMENT, "\"gpu\" out of place"},
        {"gpu:-1", GA_ERR_ARGUMENT, "\"-1\" out of place"},
        {"gpu:99999999999999999999", GA_ERR_ARGUMENT, "out of place"},
        {"gpu,", GA_ERR_ARGUMENT, "empty alternative"},
    };
    silence_errors();
    const ga_device *chosen;
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        cr_assert_eq(ga_choose_device(list, cases[i].filter, "the filter", &chosen),
                     cases[i].status, "%s", cases[i].filter);
        assert_failed(cases[i].status, cases[i].fragment);
    }

    char too_long[1026] = "";
    memset(too_long, 'x', sizeof too_long - 1);
    ga_choose_device(list, too_long, "the filter", &chosen);
    assert_failed(GA_ERR_LIMIT, "the filter is over 1024 bytes long");
    ga_choose_device((ga_device_list){0}, "", "the filter", &chosen);
    assert_failed(GA_ERR_NO_DEVICE, "install");
}

Test(filter, passes_over_a_device_with_a_lack_if_another_matches)
{
    const ga_device two[] = {devices[2], {.type = GA_DEVICE_GPU, .name = "Old", .lack = "wit"}};
    const ga_device_list with_lack = {.devices = two, .count = GA_LENGTH(two)};
    const ga_device *chosen;
    assert_ok(ga_choose_device(with_lack, "gpu,accelerator,cpu", "the filter", &chosen));
    cr_assert_eq(chosen, &two[0]);
    silence_errors();
    ga_choose_device(with_lack, "gpu,accelerator", "the filter", &chosen);
    assert_failed(GA_ERR_UNSUPPORTED, "Old () lacks wit");
}

Test(filter, knows_the_emulator_by_its_own_name)
{
    ga_queue *emulator = open_emulator();
    cr_assert_eq(ga_device_find("Oclgrind"), ga_queue_device(emulator));
    ga_queue_free(emulator);
}
