#include "catalogue.h"

#include <stdlib.h>
#include <string.h>

#include "filters.h"
#include "primitives.h"
#include "programs.h"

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
    {"cumsum", WORK_CUMSUM, GA_F32, 1, .axes = "0"},
    {"wave", WORK_WAVE, GA_F32, .rank = 1},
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

/* Batches of rows or of square planes, whose length follows the prefix. */
static const struct family {
    const char *prefix;
    work work;
    ga_dtype dtype;
    bool planes;
    bool takes_shapes; /* such as 480x640 */
    bool is_single;    /* its batch is of one, at any size */
} families[] = {
    {"fft-", WORK_FFT, GA_C64, .takes_shapes = true},
    {"single-", WORK_FFT, GA_C64, .takes_shapes = true, .is_single = true},
    {"fft-double-", WORK_FFT, .dtype = GA_C128},
    {"rfft-", WORK_RFFT, GA_F32, .takes_shapes = true},
    {"irfft-", WORK_IRFFT, .dtype = GA_F32},
    {"convolve-", WORK_CONVOLVE, .dtype = GA_C64},
    {"convolve-real-", WORK_CONVOLVE, .dtype = GA_F32},
    {"psd-", WORK_PSD, .dtype = GA_C64},
    {"psd-real-", WORK_PSD, .dtype = GA_F32},
    {"check-", WORK_CHECK, .dtype = GA_C64},
    {"check-real-", WORK_CHECK, .dtype = GA_F32},
    {"plane-", WORK_FFT, GA_C64, .planes = true},
    {"plane-double-", WORK_FFT, GA_C128, .planes = true},
};

static const char *const standard_lengths[] = {
    "fft-64",        "fft-256",        "fft-512",      "fft-1024",       "fft-4096",
    "fft-8192",      "fft-16384",      "fft-32768",    "fft-65536",      "fft-262144",
    "fft-1048576",   "fft-1000",       "fft-6561",     "fft-1009",       "fft-4093",
    "plane-256",     "plane-512",      "rfft-1001",    "rfft-4096",      "rfft-131072",
    "rfft-1048576",  "rfft-2048x2048", "single-65536", "single-256x256", "single-64x64x64",
    "convolve-1024", "convolve-4096",  "psd-1024",     "check-1024",
};

/* Plain transforms, but counted among the row programs: a small plane fits a work-group too. */
static const char *const standard_planes[] = {"plane-32", "plane-64", "plane-128"};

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

/* The text after `prefix`, or NULL if the text is NULL or starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* 0 unless the whole text is a length. */
static int64_t parse_length(const char *text)
{
    if (!text || *text < '1' || *text > '9')
        return 0;
    char *end;
    const long long length = strtoll(text, &end, 10);
    return *end || length > MAX_LENGTH ? 0 : length;
}

/* Gives the form a batch axis, and then the axes that the text lists. */
static bool parse_shape(const char *text, case_form *form)
{
    static const char *const axes[] = {NULL, NULL, "1", "12", "123"};
    int64_t size = 1;
    for (form->rank = 1; text && *text >= '1' && *text <= '9' && form->rank < CASE_MAX_RANK;) {
        char *end;
        const long long length = strtoll(text, &end, 10);
        if (length > MAX_LENGTH / size)
            return false;
        size *= form->shape[form->rank++] = length;
        form->axes = axes[form->rank];
        if (!*end)
            return true;
        text = after(end, "x");
    }
    return false;
}

bool family_case(const char *id, int64_t bytes, bench_case *c)
{
    for (const struct family *family = families; family < families + COUNT(families); family++) {
        case_form form = {id, family->work, family->dtype, .shape = {family->is_single}};
        if (!parse_shape(after(id, family->prefix), &form) ||
            (form.rank > 2 && !family->takes_shapes))
            continue;
        const int64_t side = form.shape[1];
        if (family->planes)
            form = (case_form){id, family->work, family->dtype, 3, {0, side, side}, .axes = "12"};
        if (family->planes && side * side > MAX_LENGTH)
            continue;
        *c = case_sized(&form, bytes);
        return true;
    }
    return false;
}

/* The id is NAME[-double][-LENGTH]. */
static bool case_of_program(const row_program *program, const char *id, int64_t bytes,
                            bench_case *c)
{
    const char *rest = after(id, program->name);
    ga_dtype dtype = program->dtype;
    if (after(rest, "-double")) {
        rest = after(rest, "-double");
        dtype = dtype_is_complex(dtype) ? GA_C128 : GA_F64;
    }
    const int64_t length = rest && !*rest ? program->length : parse_length(after(rest, "-"));
    if (length)
        *c = case_sized(&(case_form){id, WORK_PROGRAM, dtype, 2, {0, length}, .program = program},
                        bytes);
    return length > 0;
}

bool program_case(int index, int64_t bytes, bench_case *c)
{
    for (const row_program *program = row_programs; program->name; program++)
        if (index-- == 0)
            return case_of_program(program, program->name, bytes, c);
    return index < COUNT(standard_planes) && family_case(standard_planes[index], bytes, c);
}

static int primitive_count(const primitive *table)
{
    int count = 0;
    while (table[count].name)
        count++;
    return count;
}

static bool case_of_table(const primitive *table, int index, int64_t bytes, bench_case *c)
{
    if (index >= primitive_count(table))
        return false;
    const primitive *chosen = &table[index];
    case_form form = {chosen->name, WORK_PRIMITIVE, chosen->x.dtype, chosen->x.rank,
                      .primitive = chosen};
    memcpy(form.shape, chosen->x.shape, sizeof form.shape);
    *c = case_sized(&form, (int64_t)((double)bytes * chosen->share));
    return true;
}

bool primitive_case(int index, int64_t bytes, bench_case *c)
{
    return case_of_table(primitives, index, bytes, c);
}

bool filter_case(int index, int64_t bytes, bench_case *c)
{
    return case_of_table(filters, index, bytes, c);
}

/* The first filter, with any odd count of taps. */
static bool fir_case(const char *id, int64_t bytes, bench_case *c)
{
    const int64_t taps = parse_length(after(id, "fir-"));
    if (taps % 2 == 0 || !filter_case(0, bytes, c))
        return false;
    snprintf(c->id, sizeof c->id, "%s", id);
    c->y.shape[0] = taps;
    return true;
}

bool standard_case(int index, int64_t bytes, bench_case *c)
{
    if (index < COUNT(fixed_forms)) {
        *c = case_sized(&fixed_forms[index], bytes);
        return true;
    }
    index -= COUNT(fixed_forms);
    if (index < COUNT(standard_lengths))
        return family_case(standard_lengths[index], bytes, c);
    index -= COUNT(standard_lengths);
    if (primitive_case(index, bytes, c))
        return true;
    index -= primitive_count(primitives);
    return filter_case(index, bytes, c) || program_case(index - primitive_count(filters), bytes, c);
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
    /* Sizing a selection takes a pass over its input, so the search is among the smallest cases. */
    for (int index = 0; standard_case(index, 0, c); index++)
        if (strcmp(c->id, id) == 0)
            return standard_case(index, bytes, c);
    for (int index = 0; sweep_case(index, bytes, c); index++)
        if (strcmp(c->id, id) == 0)
            return true;
    for (const row_program *program = row_programs; program->name; program++)
        if (case_of_program(program, id, bytes, c))
            return true;
    return family_case(id, bytes, c) || fir_case(id, bytes, c);
}

void print_families(FILE *stream)
{
    for (int index = 0; index < COUNT(families); index++)
        fprintf(stream, " %sN%s", families[index].prefix,
                families[index].takes_shapes ? "[xN[xN]]" : "");
    fputs(" fir-N", stream);
    for (const row_program *program = row_programs; program->name; program++)
        fprintf(stream, " %s[-double][-N]", program->name);
}
