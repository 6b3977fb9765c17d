#include "base/cache_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

bool ga_find_cache_folder(const char *name, char path[PATH_MAX])
{
    static const struct {
        const char *variable, *below;
        bool absolute_only;
    } places[] = {
        {"GPUARRAY_CACHE_DIR", "", false},
        {"XDG_CACHE_HOME", "gpuarray/", true},
        {"HOME", ".cache/gpuarray/", true},
    };
    for (int i = 0; i < GA_LENGTH(places); i++) {
        const char *root = getenv(places[i].variable);
        if (root && *root && (*root == '/' || !places[i].absolute_only))
            return strcmp(root, "off") != 0 &&
                   snprintf(path, PATH_MAX, "%s/%s%s", root, places[i].below, name) < PATH_MAX;
    }
    return false;
}
