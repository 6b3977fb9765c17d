#include "runtime/profile/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/integer.h"

static const char others[] = "(others)";

/* The system maps the spans' pages as they come into use. */
ga_profile *ga_profile_new(void)
{
    ga_profile *profile = calloc(1, sizeof *profile);
    if (profile && (profile->spans = malloc(GA_MAX_PROFILE_SPANS * sizeof *profile->spans)))
        return profile;
    free(profile);
    return NULL;
}

void ga_profile_free(ga_profile *profile)
{
    if (!profile)
        return;
    for (int i = 0; i < profile->row_count; i++)
        free((char *)profile->rows[i].name);
    for (int i = 0; i < GA_PROFILE_NAMED_TRACKS; i++)
        free(profile->devices[i]);
    free(profile->spans);
    free(profile);
}

int ga_profile_add_track(ga_profile *profile, const char *device)
{
    if (profile->track_count < GA_PROFILE_NAMED_TRACKS)
        profile->devices[profile->track_count] = strdup(device);
    return profile->track_count++;
}

/* The entry of the index that has this name's row, or else the free one where it belongs. */
static int16_t *look_up(ga_profile *profile, const char *name)
{
    for (uint64_t place = ga_hash(0, name, strlen(name));; place++) {
        int16_t *entry = &profile->index[place % GA_LENGTH(profile->index)];
        if (!*entry || strcmp(profile->rows[*entry - 1].name, name) == 0)
            return entry;
    }
}

/* -1 if memory is short. */
static int row_for(ga_profile *profile, const char *name)
{
    int16_t *entry = look_up(profile, name);
    if (!*entry && profile->row_count >= GA_MAX_PROFILE_ROWS - 1) {
        name = others;
        entry = look_up(profile, name);
    }
    if (!*entry && (profile->rows[profile->row_count].name = strdup(name)))
        *entry = (int16_t)++profile->row_count;
    return *entry - 1;
}

void ga_profile_add(ga_profile *profile, int track, ga_label label, int64_t start, int64_t duration)
{
    const int row = row_for(profile, label.name);
    if (row < 0) {
        profile->missing++;
        return;
    }
    profile->rows[row].count++;
    profile->rows[row].nanoseconds += duration;
    profile->rows[row].bytes += label.bytes;
    profile->spans[profile->span_count++ % GA_MAX_PROFILE_SPANS] =
        (ga_span){start, duration, label.bytes, track, row};
}

static int compare_times(const void *left, const void *right)
{
    const ga_profile_row *a = *(const ga_profile_row *const *)left;
    const ga_profile_row *b = *(const ga_profile_row *const *)right;
    if (a->nanoseconds != b->nanoseconds)
        return a->nanoseconds > b->nanoseconds ? -1 : 1;
    return strcmp(a->name, b->name);
}

void ga_profile_rank(ga_profile *profile)
{
    for (int i = 0; i < profile->row_count; i++)
        profile->ranking[i] = &profile->rows[i];
    qsort(profile->ranking, (size_t)profile->row_count, sizeof(ga_profile_row *), compare_times);
}

const ga_profile_row *ga_profile_row_at(const ga_profile *profile, int index)
{
    return profile && index >= 0 && index < profile->row_count ? profile->ranking[index] : NULL;
}
