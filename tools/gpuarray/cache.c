#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

static int describe(const ga_disk_cache_info *cache)
{
    if (cache->state == GA_DISK_CACHE_OFF) {
        puts("the disk cache is off");
        return EXIT_SUCCESS;
    }
    printf("folder:  %s\nkernels: %" PRId64 "\nsize:    %s of at most %s\n", cache->folder,
           cache->kernels, format_size(cache->bytes).text, format_size(cache->max_bytes).text);
    if (cache->state == GA_DISK_CACHE_UNTRUSTED)
        puts("It is not used, as others may write to the folder.");
    return EXIT_SUCCESS;
}

static int print_folder(const ga_disk_cache_info *cache)
{
    if (cache->state == GA_DISK_CACHE_OFF)
        return fail("the disk cache is off");
    puts(cache->folder);
    return EXIT_SUCCESS;
}

static int print_size(const ga_disk_cache_info *cache)
{
    printf("%" PRId64 "\n", cache->bytes);
    return EXIT_SUCCESS;
}

static int clear(const ga_disk_cache_info *cache)
{
    if (ga_disk_cache_clear() != GA_OK)
        return fail("%s", ga_last_error());
    printf("kernels deleted: %" PRId64 " (%s)\n", cache->kernels, format_size(cache->bytes).text);
    return EXIT_SUCCESS;
}

static int run(const command_line *line)
{
    static const struct {
        const char *name;
        int (*act)(const ga_disk_cache_info *cache);
    } actions[] = {{"where", print_folder}, {"size", print_size}, {"clear", clear}};

    if (line->count > 1)
        return refuse(&cache_command, "cache takes one action, and also got \"%s\"",
                      line->words[1]);
    int (*act)(const ga_disk_cache_info *) = line->count == 0 ? describe : NULL;
    for (int i = 0; i < LENGTH(actions) && !act; i++)
        act = strcmp(line->words[0], actions[i].name) == 0 ? actions[i].act : NULL;
    if (!act)
        return refuse(&cache_command, "cache has no action \"%s\"", line->words[0]);

    ga_disk_cache_info cache;
    return ga_disk_cache_inspect(&cache) == GA_OK ? act(&cache) : fail("%s", ga_last_error());
}

const subcommand cache_command = {
    .name = "cache",
    .synopsis = "[where | size | clear]",
    .summary = "show or clear the disk cache of kernels",
    .details = "Alone, describes the disk cache, which GPUARRAY_CACHE_DIR can move or turn off.\n\n"
               "  where  print its folder\n"
               "  size   print the bytes that it holds\n"
               "  clear  delete its kernels\n",
    .run = run,
};
