#include "runtime/device/device.h"

#include <stdlib.h>

#include "base/integer.h"
#include "base/text.h"
#include "base/words.h"
#include "runtime/device/emulator.h"

enum { NONE = -1, EMULATOR = -2, MAX_FILTER_BYTES = 1024 };

/* These are recognised so that they are not mistaken for part of a device's name. */
static const char *const foreign_backends[] = {"cuda", "hip", "level_zero", "metal", "vulkan"};

/* A piece of the filter. `start` is NULL once all of it has been taken. */
typedef struct span {
    const char *start;
    int length;
} span;

/* Takes what comes before the separator, or else everything, and drops the spaces around it. */
static span take_until(span *rest, char separator)
{
    span taken = *rest;
    const char *end = memchr(rest->start, separator, (size_t)rest->length);
    if (end)
        taken.length = (int)(end - rest->start);
    *rest = end ? (span){end + 1, rest->length - taken.length - 1} : (span){0};

    while (taken.length > 0 && taken.start[0] == ' ')
        taken = (span){taken.start + 1, taken.length - 1};
    while (taken.length > 0 && taken.start[taken.length - 1] == ' ')
        taken.length--;
    return taken;
}

static bool begins(span part, const char *text)
{
    for (int i = 0; i < part.length; i++) {
        if (ga_lowered(part.start[i]) != ga_lowered(text[i]))
            return false;
    }
    return true;
}

static bool is_word(span part, const char *word)
{
    return begins(part, word) && word[part.length] == '\0';
}

static bool occurs_in(span part, const char *text)
{
    for (; *text; text++) {
        if (begins(part, text))
            return true;
    }
    return false;
}

static int index_among(span part, const char *const *words, int count)
{
    for (int i = 0; i < count; i++) {
        if (is_word(part, words[i]))
            return i;
    }
    return NONE;
}

/* Longer runs of digits are parts of names, such as "4090". */
static int number_of(span part)
{
    if (part.length > 2)
        return NONE;
    int number = 0;
    for (int i = 0; i < part.length; i++) {
        if (part.start[i] < '0' || part.start[i] > '9')
            return NONE;
        number = 10 * number + (part.start[i] - '0');
    }
    return number;
}

typedef struct selector {
    int type, number; /* or NONE */
    span stray;       /* the first part that has no place in backend:type:number */
} selector;

static selector parse_selector(span text)
{
    selector parsed = {.type = NONE, .number = NONE};
    for (bool first = true; text.start && !parsed.stray.start; first = false) {
        const span part = take_until(&text, ':');
        if (part.length == 0 || (first && is_word(part, "opencl")))
            continue;
        const int type = index_among(part, ga_device_type_names, GA_DEVICE_TYPES);
        const int number = number_of(part);
        if (type != NONE && parsed.type == NONE && parsed.number == NONE)
            parsed.type = type;
        else if (number != NONE && parsed.number == NONE)
            parsed.number = number;
        else
            parsed.stray = part;
    }
    return parsed;
}

static int find_selected(ga_device_list list, selector wanted)
{
    int number = 0;
    for (int i = 0; i < list.count; i++) {
        const ga_device *device = &list.devices[i];
        if ((wanted.type == NONE || wanted.type == (int)device->type) && number++ >= wanted.number)
            return i;
    }
    return NONE;
}

static int find_named(ga_device_list list, span part)
{
    static const char pocl[] = "Portable Computing Language";
    if (is_word(part, "pocl"))
        part = (span){pocl, sizeof pocl - 1};
    for (int i = 0; i < list.count; i++) {
        const ga_device *device = &list.devices[i];
        if (occurs_in(part, device->name) || occurs_in(part, device->platform_name))
            return i;
    }
    return NONE;
}

/* Matching nothing is not a failure: `*found`, an index, is then NONE. */
static ga_status match_alternative(ga_device_list list, span text, const char *origin, int *found)
{
    if (text.length == 0)
        return ga_fail(GA_ERR_ARGUMENT, "%s has an empty alternative", origin);
    if (is_word(text, "emulator") ||
        (is_word(text, "oclgrind") && find_named(list, text) == NONE)) {
        *found = EMULATOR;
        return GA_OK;
    }

    const selector parsed = parse_selector(text);
    const span stray = parsed.stray;
    if (!stray.start) {
        *found = find_selected(list, parsed);
        return GA_OK;
    }

    /* Some names hold colons, as "gfx90a:sramecc+" does. */
    *found = find_named(list, text);
    const bool is_name = *found != NONE || !memchr(text.start, ':', (size_t)text.length);
    if (is_name && index_among(text, foreign_backends, GA_LENGTH(foreign_backends)) == NONE)
        return GA_OK;
    if (stray.start == text.start)
        return ga_fail(GA_ERR_UNSUPPORTED, "%s asks for the backend \"%.*s\"; there is only opencl",
                       origin, stray.length, stray.start);
    return ga_fail(GA_ERR_ARGUMENT,
                   "%s has \"%.*s\" out of place in \"%.*s\": write backend:type:number, where the "
                   "type is gpu, accelerator or cpu",
                   origin, stray.length, stray.start, text.length, text.start);
}

static ga_status fail_listing_devices(ga_device_list list, const char *filter, const char *origin)
{
    ga_text listing = {0};
    int numbers[GA_DEVICE_TYPES] = {0};
    for (int i = 0; i < list.count; i++) {
        const ga_device *device = &list.devices[i];
        ga_text_format(&listing, "%s opencl:%s:%d \"%s\" (%s)", i ? "," : "",
                       ga_device_type_names[device->type], numbers[device->type]++, device->name,
                       device->platform_name);
    }
    ga_record_failure(GA_ERR_NO_DEVICE, "no device matches %s \"%s\"; the devices are:%s", origin,
                      filter, listing.bytes ? listing.bytes : "");
    ga_text_free(&listing);
    return GA_ERR_NO_DEVICE;
}

static bool has_lack(ga_device_list list, int index)
{
    return index >= 0 && list.devices[index].lack;
}

ga_status ga_choose_device(ga_device_list list, const char *filter, const char *origin,
                           const ga_device **chosen)
{
    const size_t length = strnlen(filter, MAX_FILTER_BYTES + 1);
    if (length > MAX_FILTER_BYTES)
        return ga_fail(GA_ERR_LIMIT, "%s is over %d bytes long", origin, MAX_FILTER_BYTES);

    /* Every alternative is read, so that a mistake shows whichever devices there are. */
    int first = length == 0 ? 0 : NONE;
    for (span rest = {length ? filter : NULL, (int)length}; rest.start;) {
        int found;
        GA_TRY(match_alternative(list, take_until(&rest, ','), origin, &found));
        if (first == NONE || (has_lack(list, first) && found != NONE && !has_lack(list, found)))
            first = found;
    }
    if (first == EMULATOR)
        return ga_emulator_device(chosen);
    GA_TRY(ga_driver_status(list.shortage, "list the devices"));
    if (list.count == 0)
        return ga_fail(GA_ERR_NO_DEVICE,
                       "the OpenCL loader finds no device: install your GPU's driver, or PoCL for "
                       "the CPU (pocl-opencl-icd on Debian and Ubuntu)");
    if (first == NONE)
        return fail_listing_devices(list, filter, origin);
    GA_TRY(ga_check_device_fits(&list.devices[first]));
    *chosen = &list.devices[first];
    return GA_OK;
}

static const char *default_filter(void)
{
    const char *setting = getenv("GPUARRAY_DEVICE");
    return setting ? setting : "";
}

const ga_device *ga_device_find(const char *filter)
{
    GA_ENTER();
    const bool given = filter && *filter;
    const ga_device *device = NULL;
    ga_choose_device(ga_all_devices(), given ? filter : default_filter(),
                     given ? "the filter" : "GPUARRAY_DEVICE", &device);
    return device;
}

const char *ga_default_device_reason(void)
{
    static const char *const reasons[] = {
        [GA_DEVICE_GPU] = "a GPU is preferred, and first one with its own memory",
        [GA_DEVICE_ACCELERATOR] = "there is no GPU",
        [GA_DEVICE_CPU] = "there is no GPU or accelerator",
        [GA_DEVICE_OTHER] = "there is no GPU, accelerator or CPU",
    };
    const ga_device_list list = ga_all_devices();
    if (list.count == 0 || list.devices[0].lack)
        return "there is no device";
    if (*default_filter())
        return "GPUARRAY_DEVICE is set";
    for (int i = 1; i < list.count; i++)
        if (list.devices[i].type < list.devices[0].type)
            return "a device of a better type lacks what the library needs";
    return reasons[list.devices[0].type];
}
