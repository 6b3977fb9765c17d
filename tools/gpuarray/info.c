#include <inttypes.h>
#include <stdio.h>

#include "command.h"

static void print_device(const ga_device *device)
{
    printf("%s  %s\n", ga_device_text(device, GA_TEXT_FILTER), ga_device_name(device));
    printf("  platform       %s\n", ga_device_text(device, GA_TEXT_PLATFORM));
    printf("  version        %s\n", ga_device_text(device, GA_TEXT_VERSION));
    printf("  driver         %s\n", ga_device_text(device, GA_TEXT_DRIVER_VERSION));
    printf("  compute units  %" PRId64 "\n", ga_device_trait(device, GA_TRAIT_COMPUTE_UNITS));
    printf("  memory         %s%s, at most %s in one array\n",
           format_size(ga_device_trait(device, GA_TRAIT_MEMORY_BYTES)).text,
           ga_device_trait(device, GA_TRAIT_SHARES_HOST_MEMORY) ? " of the host's" : "",
           format_size(ga_device_trait(device, GA_TRAIT_MAX_BUFFER_BYTES)).text);
    printf("  work-group     %" PRId64 " work-items, %s of local memory\n",
           ga_device_trait(device, GA_TRAIT_MAX_GROUP_SIZE),
           format_size(ga_device_trait(device, GA_TRAIT_LOCAL_BYTES)).text);
    printf("  fp64           %s\n\n", ga_device_trait(device, GA_TRAIT_HAS_FP64) ? "yes" : "no");
}

static int run(const command_line *line)
{
    if (line->count > 0)
        return refuse(&info_command, "info takes no arguments, and got \"%s\"", line->words[0]);

    const ga_devices devices = ga_root_devices();
    for (int i = 0; i < devices.n; i++)
        print_device(devices.v[i]);
    const ga_device *emulator = ga_device_find("emulator");
    printf("emulator: %s\n", emulator ? ga_device_text(emulator, GA_TEXT_DRIVER_VERSION)
                                      : "none, as Oclgrind is not installed");

    const ga_device *chosen = ga_device_find(NULL);
    if (chosen)
        printf("chosen:   %s (%s)\nreason:   %s\n", ga_device_text(chosen, GA_TEXT_FILTER),
               ga_device_name(chosen), ga_default_device_reason());
    const int status = chosen ? EXIT_SUCCESS : fail("%s", ga_last_error());
    explain_missing_nvidia();
    return status;
}

const subcommand info_command = {
    .name = "info",
    .synopsis = "",
    .summary = "list the devices, and say which is chosen and why",
    .details =
        "Lists the OpenCL devices, best first, each under the filter that finds it. Then says\n"
        "which one a program gets by default, and why. Fails if it would get none.\n",
    .run = run,
};
