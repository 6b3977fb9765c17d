#include "base/cache_folder.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/setting.h"

static const char variable[] = "GPUARRAY_CACHE_DIR";

ga_status ga_check_cache_folder(void)
{
    ga_setting setting;
    return ga_read_path_setting(variable, &setting);
}

static bool join(char path[PATH_MAX], const char *root, const char *below, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s%s", root, below, name) < PATH_MAX;
}

bool ga_find_cache_folder(const char *name, char path[PATH_MAX])
{
    ga_setting setting;
    const bool was_muted = ga_mute_failures(true);
    const ga_status status = ga_read_path_setting(variable, &setting);
    ga_mute_failures(was_muted);
    if (status != GA_OK || setting.kind == GA_SETTING_OFF)
        return false;
    if (setting.kind == GA_SETTING_TEXT)
        return join(path, setting.text, "", name);

    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (caches && *caches == '/')
        return join(path, caches, "gpuarray/", name);
    return home && *home == '/' && join(path, home, ".cache/gpuarray/", name);
}
