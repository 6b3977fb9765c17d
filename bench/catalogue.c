#include "catalogue.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const case_form fixed_forms[] = {
    {"add", WORK_ADD, GA_F32, .rank = 1},
    {"fill", WORK_FILL, GA_F32, .rank = 1},
    {"broadcast", WORK_BROADCAST, GA_F32, .rank = 2},
    {"region", WORK_REGION, GA_F32, .rank = 2},
    {"transpose", WORK_TRANSPOSE, GA_F32, 2, .axes = "10"},
    {"permute", WORK_TRANSPOSE, GA_F32, 3, .axes = "201"},
    {"channels", WORK_TRANSPOSE, GA_F32, 4, {0, 1024, 1024, 4}, .axes = "0312"},
    {"stencil", WORK_STENCIL, GA_F32, .rank = 2},
    {"sum-all", WORK_SUM, GA_F32, 2, .axes = "01"},
    {"sum-rows", WORK_SUM, GA_F32, 2, .axes = "1"},
    {"sum-columns", WORK_SUM, GA_F32, 2, .axes = "0"},
    {"sum-tall", WORK_SUM, GA_F32, 2, {0, 4}, .axes = "0"},
    {"sum-short", WORK_SUM, GA_F32, 2, {0, 4}, .axes = "1"},
    {"sum-middle", WORK_SUM, GA_F32, 3, .axes = "1"},
    {"tiny", WORK_TINY, GA_F32, 1, .shape = {1000}},
    {"describe", WORK_DESCRIBE, GA_F32, 1, .shape = {1000}},
    {"upload", WORK_UPLOAD, GA_F32, 1, .pinned = true},
    {"download", WORK_DOWNLOAD, GA_F32, 1, .pinned = true},
    {"upload-malloc", WORK_UPLOAD, GA_F32, .rank = 1},
    {"download-malloc", WORK_DOWNLOAD, GA_F32, .rank = 1},
    {"fft-double", WORK_FFT, GA_C128, 2, {0, 1024}, .axes = "1"},
    {"fft-columns", WORK_FFT, GA_C64, 2, {1024, 0}, .axes = "0"},
    {"fft-2d", WORK_FFT, GA_C64, 3, {8, 0, 0}, .axes = "12"},
    {"fft-3d", WORK_FFT, GA_C64, 3, .axes = "012"},
};

/* Batches of rows, whose length follows the prefix. */
static const struct family {
    const char *prefix;
    work work;
    ga_dtype dtype;
} families[] = {
    {"fft-", WORK_FFT, GA_C64},           {"fft-double-", WORK_FFT, GA_C128},
    {"rfft-", WORK_RFFT, GA_F32},         {"irfft-", WORK_IRFFT, GA_F32},
    {"convolve-", WORK_CONVOLVE, GA_C64}, {"convolve-real-", WORK_CONVOLVE, GA_F32},
    {"psd-", WORK_PSD, GA_C64},           {"psd-real-", WORK_PSD, GA_F32},
    {"check-", WORK_CHECK, GA_C64},       {"check-real-", WORK_CHECK, GA_F32},
};

static const char *const standard_lengths[] = {
    "fft-64",        "fft-256",       "fft-1024", "fft-4096",   "fft-8192", "fft-16384",
    "fft-65536",     "fft-1048576",   "fft-1000", "fft-1009",   "fft-4093", "rfft-4096",
    "convolve-1024", "convolve-4096", "psd-1024", "check-1024",
};

const ga_dtype sweep_dtypes[SWEEP_DTYPES] = {GA_U8, GA_I16, GA_F32, GA_C64, GA_C128};

/* The permutations of four axes follow these. */
static const case_form sweep_forms[] = {
    {"region", WORK_REGION, .rank = 2},
    {"add", WORK_ADD, .rank = 2},
    {"transpose", WORK_TRANSPOSE, .rank = 2, .axes = "10"},
    {"transpose-tall", WORK_TRANSPOSE, .rank = 2, .shape = {0, 4}, .axes = "10"},
    {"transpose-wide", WORK_TRANSPOSE, .rank = 2, .shape = {4, 0}, .axes = "10"},
    {"sum-first", WORK_SUM, .rank = 3, .axes = "0"},
    {"sum-middle", WORK_SUM, .rank = 3, .axes = "1"},
    {"sum-last", WORK_SUM, .rank = 3, .axes = "2"},
    {"sum-tall", WORK_SUM, .rank = 2, .shape = {0, 4}, .axes = "0"},
    {"sum-short", WORK_SUM, .rank = 2, .shape = {0, 4}, .axes = "1"},
};

enum { PERMUTATIONS = 24 };

static bool family_case(const char *id, int64_t bytes, bench_case *c)
{
    for (const struct family *family = families; family < families + COUNT(families); family++) {
        const size_t prefix = strlen(family->prefix);
        if (strncmp(id, family->prefix, prefix) != 0 || id[prefix] < '1' || id[prefix] > '9')
            continue;
        char *end;
        const long long length = strtoll(id + prefix, &end, 10);
        if (*end || length > MAX_LENGTH)
            return false;
        const case_form form = {id, family->work, family->dtype, 2, {0, length}, .axes = "1"};
        *c = case_sized(&form, bytes);
        return true;
    }
    return false;
}

bool standard_case(int index, int64_t bytes, bench_case *c)
{
    if (index < COUNT(fixed_forms)) {
        *c = case_sized(&fixed_forms[index], bytes);
        return true;
    }
    index -= COUNT(fixed_forms);
    return index < COUNT(standard_lengths) && family_case(standard_lengths[index], bytes, c);
}

/* Spells the permutation of "0123" that has this place in dictionary order. */
static void spell_permutation(int place, char digits[5])
{
    char unused[] = "0123";
    for (int left = 4, orders = PERMUTATIONS; left > 0; left--) {
        orders /= left;
        char *pick = unused + place / orders;
        place %= orders;
        *digits++ = *pick;
        memmove(pick, pick + 1, strlen(pick));
    }
    *digits = '\0';
}

bool sweep_case(int index, int64_t bytes, bench_case *c)
{
    const int row = index / SWEEP_COLUMNS, column = index % SWEEP_COLUMNS;
    if (row >= COUNT(sweep_forms) + PERMUTATIONS)
        return false;

    char name[] = "permute-0123", id[sizeof c->id];
    char *digits = strchr(name, '0');
    case_form form = {name, WORK_TRANSPOSE, .rank = 4, .axes = digits};
    if (row < COUNT(sweep_forms))
        form = sweep_forms[row];
    else
        spell_permutation(row - COUNT(sweep_forms), digits);

    form.dtype = sweep_dtypes[column % SWEEP_DTYPES];
    form.odd = column >= SWEEP_DTYPES;
    snprintf(id, sizeof id, "%s/%s/%s", form.id, form.odd ? "odd" : "even",
             ga_dtype_name(form.dtype));
    form.id = id;
    *c = case_sized(&form, bytes);
    return true;
}

bool find_case(const char *id, int64_t bytes, bench_case *c)
{
    for (int index = 0; standard_case(index, bytes, c); index++)
        if (strcmp(c->id, id) == 0)
            return true;
    for (int index = 0; sweep_case(index, bytes, c); index++)
        if (strcmp(c->id, id) == 0)
            return true;
    return family_case(id, bytes, c);
}

void print_families(FILE *stream)
{
    for (int index = 0; index < COUNT(families); index++)
        fprintf(stream, " %sN", families[index].prefix);
}
