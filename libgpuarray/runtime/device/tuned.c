#include "runtime/device/tuned.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/cache_folder.h"
#include "base/files.h"
#include "base/words.h"
#include "runtime/device/knobs.h"

enum { MAX_FILE_BYTES = 4096, MAX_LINE_BYTES = 64 };

static const char opening[] = "gpuarray tuned 1", closing[] = "end";

bool ga_find_tuned_path(const ga_device *device, ga_tuned_path *path)
{
    static const char portable[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.+-_";
    snprintf(path->name, sizeof path->name, "%.120s_%.60s.txt", device->name,
             device->driver_version);
    for (char *at = path->name; *(at += strspn(at, portable));)
        *at = '_';
    return ga_find_cache_folder("tuned", path->folder);
}

/* Takes the next line that is not blank if it is `wanted`, whatever space an editor left. */
static bool take_line(const char **text, const char *wanted)
{
    const char *at = ga_past_spaces(*text);
    if (strncmp(at, wanted, strlen(wanted)) != 0)
        return false;
    at += strlen(wanted);
    at += strspn(at, " \t");
    if (*at && *at != '\r' && *at != '\n')
        return false;
    *text = at;
    return true;
}

static bool take_setting(const char **text, ga_tuning *tuning)
{
    for (ga_knob_id id = 0; id < GA_KNOBS; id++) {
        const ga_knob *knob = &ga_knobs[id];
        for (int setting = 0; setting < ga_knob_settings(id); setting++) {
            char line[MAX_LINE_BYTES];
            snprintf(line, sizeof line, "%s %d", knob->name, knob->values[setting]);
            if (take_line(text, line)) {
                *tuning = ga_knob_turned(*tuning, id, setting);
                return true;
            }
        }
    }
    return false;
}

ga_tuning ga_tuned_parse(const char *text)
{
    text += ga_byte_order_mark_at(text);
    if (!take_line(&text, opening))
        return GA_DEFAULT_TUNING;
    ga_tuning tuning = GA_DEFAULT_TUNING;
    while (!take_line(&text, closing))
        if (!take_setting(&text, &tuning))
            return GA_DEFAULT_TUNING;
    return tuning;
}

ga_tuning ga_tuned_load(const ga_device *device)
{
    ga_tuned_path path;
    if (!ga_find_tuned_path(device, &path))
        return GA_DEFAULT_TUNING;
    char whole[sizeof path], text[MAX_FILE_BYTES + 1] = "";
    snprintf(whole, sizeof whole, "%s/%s", path.folder, path.name);
    const int file = GA_UNINTERRUPTED(open(whole, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (file < 0)
        return GA_DEFAULT_TUNING;
    const ssize_t size = ga_read_up_to(file, text, MAX_FILE_BYTES);
    close(file);
    return size > 0 ? ga_tuned_parse(text) : GA_DEFAULT_TUNING;
}

void ga_tuned_write(ga_text *text, ga_tuning tuning)
{
    ga_text_format(text, "%s\n", opening);
    for (ga_knob_id id = 0; id < GA_KNOBS; id++)
        if (ga_knob_value(tuning, id) != ga_knob_value(GA_DEFAULT_TUNING, id))
            ga_text_format(text, "%s %d\n", ga_knobs[id].name, ga_knob_value(tuning, id));
    ga_text_format(text, "%s\n", closing);
}
