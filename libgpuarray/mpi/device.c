#include "mpi/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/integer.h"

/* How closely $GPUARRAY_DEVICE describes the device that it finds. */
typedef enum closeness { BY_TYPE, BY_NAME, BY_NUMBER } closeness;

static bool is_word(const char *text, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if ((text[i] | ('a' - 'A')) != word[i])
            return false;
    return word[length] == '\0';
}

static closeness closeness_of_part(const char *part, size_t length)
{
    static const char *const general[] = {"", "opencl", "gpu", "accelerator", "cpu"};
    while (length > 0 && part[length - 1] == ' ')
        length--;
    for (int i = 0; i < GA_LENGTH(general); i++)
        if (is_word(part, length, general[i]))
            return BY_TYPE;
    return length <= 2 && strspn(part, "0123456789") == length ? BY_NUMBER : BY_NAME;
}

static closeness closeness_of(const char *filter)
{
    closeness closest = BY_TYPE;
    while (filter && *filter) {
        filter += strspn(filter, ",: ");
        const size_t length = strcspn(filter, ",:");
        const closeness part = closeness_of_part(filter, length);
        closest = part > closest ? part : closest;
        filter += length;
    }
    return closest;
}

static bool same_trait(const ga_device *a, const ga_device *b, ga_trait_id id)
{
    return ga_device_trait(a, id) == ga_device_trait(b, id);
}

static bool same_text(const ga_device *a, const ga_device *b, ga_text_id id)
{
    return strcmp(ga_device_text(a, id), ga_device_text(b, id)) == 0;
}

/* Another platform may list the same hardware again. */
static bool is_as_good(const ga_device *device, const ga_device *best, closeness wanted)
{
    return wanted != BY_NUMBER && same_trait(device, best, GA_TRAIT_TYPE) &&
           same_trait(device, best, GA_TRAIT_SHARES_HOST_MEMORY) &&
           same_text(device, best, GA_TEXT_PLATFORM) &&
           (wanted == BY_TYPE || same_text(device, best, GA_TEXT_NAME));
}

static const ga_device *device_of_rank(const ga_device *best, int node_rank)
{
    const closeness wanted = closeness_of(getenv("GPUARRAY_DEVICE"));
    const ga_devices all = ga_root_devices();
    int count = 0;
    for (int i = 0; i < all.n; i++)
        count += is_as_good(all.v[i], best, wanted);
    for (int i = 0, seen = 0; i < all.n && count > 0; i++)
        if (is_as_good(all.v[i], best, wanted) && seen++ == node_rank % count)
            return all.v[i];
    return best;
}

ga_queue *ga_open_queue_of_rank(int node_rank)
{
    const ga_device *best = ga_device_find(NULL);
    ga_context *context = best ? ga_context_for(device_of_rank(best, node_rank)) : NULL;
    ga_queue *queue = context ? ga_queue_new(context, 0, 0) : NULL;
    ga_context_free(context);
    return queue;
}

ga_device_type ga_type_of_queue(const ga_queue *queue)
{
    return (ga_device_type)ga_device_trait(ga_queue_device(queue), GA_TRAIT_TYPE);
}
