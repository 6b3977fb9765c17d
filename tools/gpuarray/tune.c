#include <stdio.h>

#include "command.h"

enum { MOST_MIB = 1 << 20 };

static int run(const command_line *line)
{
    if (line->count > 1)
        return refuse(&tune_command, "tune takes one family, and also got \"%s\"", line->words[1]);
    ga_tune_device_opts options = {
        .struct_size = sizeof options, .family = line->words[0], .log = stdout};
    const char *size = line->values[0];
    if (size) {
        char *end;
        const double mib = strtod(size, &end);
        if (*end || !(mib >= 0.001 && mib <= MOST_MIB))
            return refuse(&tune_command, "--size needs a number of MiB, and got \"%s\"", size);
        options.bytes = (int64_t)(mib * (1 << 20));
    }

    const ga_device *device = ga_device_find(NULL);
    if (!device)
        return fail("%s", ga_last_error());
    printf("tuning for %s\n", ga_device_name(device));
    const ga_status status = ga_tune_device(device, &options);
    if (status == GA_ERR_ARGUMENT || status == GA_ERR_LIMIT)
        return refuse(&tune_command, "%s", ga_last_error());
    return status == GA_OK ? EXIT_SUCCESS : fail("%s", ga_last_error());
}

const subcommand tune_command = {
    .name = "tune",
    .synopsis = "[--size MIB] [FAMILY]",
    .summary = "tune the library's kernels for this device",
    .details = "Tries other tile sizes, work-group sizes and FFT radices on the device that\n"
               "GPUARRAY_DEVICE chooses, and stores the winners beside the disk cache. It takes\n"
               "a few minutes, and wants an idle device.\n\n"
               "  FAMILY      only map, tile, reduce or fft\n"
               "  --size MIB  of the arrays that are timed: up to 1024 by default, 64 on a CPU\n",
    .options = {"size"},
    .run = run,
};
