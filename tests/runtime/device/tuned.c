#include <stdio.h>
#include <sys/stat.h>

#include "runtime/device/knobs.h"
#include "runtime/device/tuned.h"
#include "runtime/queue/queue.h"
#include "support/support.h"

/* As version 1 of the format has it. */
static const char stored[] = "gpuarray tuned 1\n"
                             "gpu.map.group 512\n"
                             "cpu.tile.side 32\n"
                             "end\n";

Test(tuned, a_file_gives_its_settings_and_defaults_for_the_rest)
{
    const ga_tuning tuning = ga_tuned_parse(stored);
    cr_assert_eq(ga_knob_value(tuning, GA_KNOB_GPU_MAP_GROUP), 512);
    cr_assert_eq(ga_knob_value(tuning, GA_KNOB_CPU_TILE_SIDE), 32);
    cr_assert_eq(ga_knob_value(tuning, GA_KNOB_CPU_MAP_RUN), 512);

    ga_text text = {0};
    ga_tuned_write(&text, tuning);
    cr_assert_str_eq(text.bytes, stored);
    ga_text_free(&text);
}

Test(tuned, every_setting_survives_a_round_trip)
{
    for (int setting = 1; setting < GA_MAX_SETTINGS; setting++) {
        ga_tuning tuning = GA_DEFAULT_TUNING;
        for (ga_knob_id id = 0; id < GA_KNOBS; id++)
            tuning = ga_knob_turned(tuning, id, setting % ga_knob_settings(id));
        ga_text text = {0};
        ga_tuned_write(&text, tuning);
        cr_assert_eq(ga_tuned_parse(text.bytes), tuning, "%s", text.bytes);
        ga_text_free(&text);
    }
}

Test(tuned, a_file_that_an_editor_saved_reads_the_same)
{
    cr_assert_eq(ga_tuned_parse("\xEF\xBB\xBFgpuarray tuned 1\r\n\r\n  cpu.tile.side 32 \r\n"
                                "gpu.map.group 512\t\r\nend"),
                 ga_tuned_parse(stored));
}

Test(tuned, a_cut_or_changed_file_means_the_defaults)
{
    for (size_t at = 0; at < strlen(stored) - 1; at++) {
        char damaged[sizeof stored];
        memcpy(damaged, stored, sizeof stored);
        damaged[at] ^= 0x4;
        cr_assert_eq(ga_tuned_parse(damaged), GA_DEFAULT_TUNING, "%s", damaged);
        damaged[at] = '\0';
        cr_assert_eq(ga_tuned_parse(damaged), GA_DEFAULT_TUNING, "%s", damaged);
    }
}

Test(tuned, a_devices_name_stays_inside_the_folder)
{
    setenv("GPUARRAY_CACHE_DIR", "/somewhere", 1);
    const ga_device device = {.name = "../Radeon(TM) é", .driver_version = "3.1+debian\n"};
    ga_tuned_path path;
    cr_assert(ga_find_tuned_path(&device, &path));
    cr_assert_str_eq(path.folder, "/somewhere/tuned");
    cr_assert_str_eq(path.name, ".._Radeon_TM_____3.1+debian_.txt");
}

static bool transposes_in_tiles_of(const char *tile)
{
    ga_queue *q = open_queue_in_style(GA_STYLE_CPU);
    const ga_scope scope = ga_scope_begin();
    ga_array *x = ga_empty(q, GA_F32, GA_SHAPE(512, 512));
    char plan[1024] = "";
    ga_explain(plan, sizeof plan, GA_NEW, ga_permute(x, GA_ALL_AXES));
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
    return strstr(plan, tile);
}

Test(tuned, the_planner_finds_what_is_stored_for_its_device)
{
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    cr_assert(transposes_in_tiles_of("128 x 128"));

    ga_tuned_path path;
    cr_assert(ga_find_tuned_path(ga_device_find(NULL), &path));
    mkdir(path.folder, S_IRWXU);
    FILE *file = fopen(path_in(path.folder, path.name), "w");
    fputs(stored, file);
    fclose(file);
    cr_assert(transposes_in_tiles_of("32 x 32"));

    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    cr_assert(transposes_in_tiles_of("128 x 128"));
}
