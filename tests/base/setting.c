#include "base/setting.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/integer.h"
#include "support/support.h"

static const char *const offs[] = {"0", "false", "No", "OFF", "none", "off\r", " 0 \r\n"};
static const char *const ons[] = {"1", "TRUE", "yes", "On", "1\r", "\ton "};
static const char *folder;

static void enter_empty_folder(void)
{
    silence_errors();
    folder = temporary_folder();
    cr_assert_eq(chdir(folder), 0);
}

TestSuite(setting, .init = enter_empty_folder);

static bool switched(const char *value)
{
    bool is_on;
    setenv("GPUARRAY_VERIFY", value, 1);
    assert_ok(ga_read_switch("GPUARRAY_VERIFY", &is_on));
    return is_on;
}

Test(setting, a_switch_takes_the_usual_words)
{
    for (int i = 0; i < GA_LENGTH(offs); i++)
        cr_assert_not(switched(offs[i]), "%s", offs[i]);
    for (int i = 0; i < GA_LENGTH(ons); i++)
        cr_assert(switched(ons[i]), "%s", ons[i]);
    cr_assert_not(switched(" \r"));

    setenv("GPUARRAY_VERIFY", "once", 1);
    cr_assert_null(ga_queue_open(NULL));
    assert_failed(GA_ERR_ARGUMENT, "GPUARRAY_VERIFY is \"once\": use 1, true");
}

/* Reads all the variables, in a context of its own. */
static ga_status use_caches_with(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    ga_queue *q = ga_queue_open(NULL);
    const ga_status status = ga_kernel_cache_clear(q);
    ga_queue_free(q);
    return status;
}

Test(setting, a_word_that_means_off_makes_no_folder)
{
    for (int i = 0; i < GA_LENGTH(offs); i++) {
        setenv("GPUARRAY_DUMP", offs[i], 1);
        setenv("GPUARRAY_RECORD", offs[i], 1);
        setenv("GPUARRAY_PROFILE", offs[i], 1);
        assert_ok(use_caches_with("GPUARRAY_CACHE_DIR", offs[i]));
        ga_disk_cache_info info;
        assert_ok(ga_disk_cache_inspect(&info));
        cr_assert_eq(info.state, GA_DISK_CACHE_OFF);
    }
    cr_assert_eq(rmdir(folder), 0, "the folder is not empty");
}

Test(setting, a_word_that_means_on_makes_no_folder_of_its_name)
{
    cr_assert_eq(use_caches_with("GPUARRAY_DUMP", "1"), GA_ERR_ARGUMENT);
    assert_failed(GA_ERR_ARGUMENT, "GPUARRAY_DUMP is \"1\", but it takes the path of a folder");
    cr_assert_neq(access("1", F_OK), 0);

    setenv("XDG_CACHE_HOME", "/caches", 1);
    setenv("GPUARRAY_CACHE_DIR", "on", 1);
    ga_disk_cache_info info;
    assert_ok(ga_disk_cache_inspect(&info));
    cr_assert_str_eq(info.folder, "/caches/gpuarray/kernels");
}

Test(setting, a_path_loses_its_white_space_and_may_not_begin_with_a_tilde)
{
    static const char *const variables[] = {"GPUARRAY_CACHE_DIR", "GPUARRAY_DUMP",
                                            "GPUARRAY_RECORD", "GPUARRAY_PROFILE"};
    for (int i = 0; i < GA_LENGTH(variables); i++) {
        cr_assert_eq(use_caches_with(variables[i], "~/kc.json"), GA_ERR_ARGUMENT);
        assert_failed(GA_ERR_ARGUMENT, "is \"~/kc.json\", and only a shell expands the ~");
        setenv(variables[i], "off", 1);
    }
    cr_assert_neq(access("~", F_OK), 0);
    assert_ok(use_caches_with("GPUARRAY_DUMP", "./off \r"));
    cr_assert_eq(access("off", F_OK), 0);
}
