#include "io/npy_header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/words.h"
#include "layout/dtype.h"
#include "layout/layout.h"

enum {
    VERSION_AT = 6,
    LENGTH_AT = 8,
    ALIGNMENT = 64,
    GROWTH_DIGITS = 21, /* NumPy leaves room for the outermost extent to grow to so many */
    MAX_QUOTED = 40,    /* bytes of a file's text in a message */
};

static const char MAGIC[VERSION_AT] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};
static const char HOST_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';
static const char OTHER_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '<' : '>';

static const char *const type_codes[GA_DTYPE_END] = {
    [GA_BOOL] = "b1", [GA_I8] = "i1",  [GA_I16] = "i2", [GA_I32] = "i4",   [GA_I64] = "i8",
    [GA_U8] = "u1",   [GA_U16] = "u2", [GA_U32] = "u4", [GA_U64] = "u8",   [GA_F16] = "f2",
    [GA_F32] = "f4",  [GA_F64] = "f8", [GA_C64] = "c8", [GA_C128] = "c16",
};

/* ---- Tokens ---- */

typedef struct parser {
    const char *start, *at, *end;
    const char *name;
    ga_npy_header *header;
} parser;

static int quoted_length(ga_word word)
{
    return (int)ga_lesser(word.length, MAX_QUOTED);
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static bool next_is(const parser *p, const char *set)
{
    return p->at < p->end && is_one_of(*p->at, set);
}

static void skip_space(parser *p)
{
    while (next_is(p, " \t\r\n"))
        p->at++;
}

static bool accept(parser *p, const char *token)
{
    const size_t length = strlen(token);
    skip_space(p);
    if ((size_t)(p->end - p->at) < length || memcmp(p->at, token, length) != 0)
        return false;
    p->at += length;
    return true;
}

static ga_status fail_expecting(const parser *p, const char *what)
{
    return ga_fail(GA_ERR_FORMAT, "\"%s\" has a damaged header: expected %s at byte %td", p->name,
                   what, p->at - p->start);
}

/* Only printable ASCII, as all keys and type codes are, so that a message can quote it. */
static ga_status parse_string(parser *p, ga_word *string)
{
    skip_space(p);
    if (!next_is(p, "'\""))
        return fail_expecting(p, "a string");
    const char quote = *p->at++, *first = p->at;
    while (p->at < p->end && *p->at != quote && *p->at >= ' ' && *p->at <= '~')
        p->at++;
    if (p->at == p->end || *p->at != quote)
        return fail_expecting(p, "the end of a string");
    *string = (ga_word){first, (int)(p->at++ - first)};
    return GA_OK;
}

/* ---- The three values ---- */

static ga_status parse_descr(parser *p)
{
    if (accept(p, "[") || accept(p, "("))
        return ga_fail(GA_ERR_DTYPE, "\"%s\" has a structured dtype: save each field by itself",
                       p->name);
    ga_word descr;
    GA_TRY(parse_string(p, &descr));
    const bool has_order = descr.length > 0 && is_one_of(descr.start[0], "<>|=");
    const ga_word code = {descr.start + has_order, descr.length - has_order};
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++) {
        if (ga_word_is(code, type_codes[dtype])) {
            p->header->dtype = dtype;
            p->header->swapped = descr.start[0] == OTHER_ORDER && ga_dtype_size(dtype) > 1;
            return GA_OK;
        }
    }
    if (code.length > 0 && code.start[0] == 'O')
        return ga_fail(GA_ERR_DTYPE, "\"%s\" holds pickled Python objects", p->name);
    return ga_fail(GA_ERR_DTYPE, "\"%s\" has the dtype '%.*s', which is none of the fourteen",
                   p->name, quoted_length(descr), descr.start);
}

static ga_status parse_fortran_order(parser *p)
{
    p->header->fortran_order = accept(p, "True");
    return p->header->fortran_order || accept(p, "False") ? GA_OK
                                                          : fail_expecting(p, "True or False");
}

/* One past GA_MAX_SIZE stands for anything larger. */
static ga_status parse_extent(parser *p, int64_t *extent)
{
    static const char digits[] = "0123456789";
    skip_space(p);
    if (!next_is(p, digits))
        return fail_expecting(p, "an extent of 0 or more");
    for (*extent = 0; next_is(p, digits); p->at++)
        *extent = ga_lesser(*extent * 10 + (*p->at - '0'), GA_MAX_SIZE + 1);
    accept(p, "L"); /* Python 2's long integers */
    return GA_OK;
}

static ga_status parse_shape(parser *p)
{
    ga_npy_header *header = p->header;
    if (!accept(p, "("))
        return fail_expecting(p, "a tuple");
    for (int64_t size = 1; !accept(p, ")");) {
        int64_t extent = 0;
        GA_TRY(parse_extent(p, &extent));
        if (header->rank == GA_MAX_RANK)
            return ga_fail(GA_ERR_LIMIT, "\"%s\" has a shape past the limit of %d axes", p->name,
                           GA_MAX_RANK);
        if (__builtin_mul_overflow(size, ga_larger(extent, 1), &size) || size > GA_MAX_SIZE)
            return ga_fail(GA_ERR_LIMIT, "\"%s\" has a shape past the limit of 2^58 elements",
                           p->name);
        header->shape[header->rank++] = extent;
        if (!accept(p, ","))
            return header->rank > 1 && accept(p, ")") ? GA_OK : fail_expecting(p, "a comma");
    }
    return GA_OK;
}

/* ---- The dictionary ---- */

static const struct {
    const char *key;
    ga_status (*parse)(parser *p);
} entries[] = {
    {"descr", parse_descr},
    {"fortran_order", parse_fortran_order},
    {"shape", parse_shape},
};

static ga_status parse_entry(parser *p, bool *seen)
{
    ga_word key;
    GA_TRY(parse_string(p, &key));
    if (!accept(p, ":"))
        return fail_expecting(p, "a colon");
    for (int i = 0; i < GA_LENGTH(entries); i++) {
        if (ga_word_is(key, entries[i].key) && !seen[i]) {
            seen[i] = true;
            return entries[i].parse(p);
        }
    }
    return ga_fail(GA_ERR_FORMAT,
                   "\"%s\" has a damaged header: the key '%.*s' is unknown or repeated", p->name,
                   quoted_length(key), key.start);
}

static ga_status parse_dictionary(parser *p)
{
    bool seen[GA_LENGTH(entries)] = {false};
    if (!accept(p, "{"))
        return fail_expecting(p, "a dictionary");
    for (bool more = true; !accept(p, "}"); more = accept(p, ",")) {
        if (!more)
            return fail_expecting(p, "a comma or a closing brace");
        GA_TRY(parse_entry(p, seen));
    }
    for (int i = 0; i < GA_LENGTH(entries); i++) {
        if (!seen[i])
            return ga_fail(GA_ERR_FORMAT, "\"%s\" has a damaged header: the key '%s' is missing",
                           p->name, entries[i].key);
    }
    skip_space(p);
    return p->at == p->end ? GA_OK : fail_expecting(p, "only spaces");
}

/* ---- The whole header ---- */

/* The length before the text has two bytes in version 1, and four in the others. */
static size_t text_start(int major_version)
{
    return LENGTH_AT + (major_version == 1 ? 2 : 4);
}

static ga_status fail_cut_short(const char *name, size_t size)
{
    return ga_fail(GA_ERR_FORMAT, "\"%s\" is cut short: it ends in its header, after %zu bytes",
                   name, size);
}

ga_status ga_npy_header_size(const char *bytes, size_t size, const char *name, size_t *header_size)
{
    if (size >= 2 && memcmp(bytes, "PK", 2) == 0)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" is a .npz archive, which ga_load_npz reads", name);
    if (memcmp(bytes, MAGIC, size < VERSION_AT ? size : VERSION_AT) != 0)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" is not a .npy file", name);
    if (size < GA_NPY_OPENING_BYTES)
        return fail_cut_short(name, size);

    const unsigned char *opening = (const unsigned char *)bytes;
    const int major = opening[VERSION_AT], minor = opening[VERSION_AT + 1];
    if (major < 1 || major > 3 || minor != 0)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" has format version %d.%d, and not 1.0, 2.0 or 3.0",
                       name, major, minor);
    size_t length = 0;
    for (size_t i = text_start(major); i > LENGTH_AT; i--)
        length = length << 8 | opening[i - 1];
    if (length > GA_MAX_NPY_HEADER)
        return ga_fail(GA_ERR_LIMIT, "\"%s\" has a header of %zu bytes, past the limit of %d", name,
                       length, GA_MAX_NPY_HEADER);
    *header_size = text_start(major) + length;
    return GA_OK;
}

ga_status ga_npy_header_parse(const char *bytes, size_t size, const char *name,
                              ga_npy_header *header)
{
    size_t header_size;
    GA_TRY(ga_npy_header_size(bytes, size, name, &header_size));
    if (size < header_size)
        return fail_cut_short(name, size);
    *header = (ga_npy_header){0};
    return parse_dictionary(&(parser){.start = bytes,
                                      .at = bytes + text_start(bytes[VERSION_AT]),
                                      .end = bytes + header_size,
                                      .name = name,
                                      .header = header});
}

static int room_to_grow(const ga_npy_header *header)
{
    if (header->rank == 0)
        return 0;
    const int64_t outermost = header->shape[header->fortran_order ? header->rank - 1 : 0];
    return GROWTH_DIGITS - snprintf(NULL, 0, "%" PRId64, outermost);
}

size_t ga_npy_header_format(char bytes[GA_NPY_MAX_HEADER_BYTES], const ga_npy_header *header)
{
    const int order = header->swapped ? OTHER_ORDER : HOST_ORDER;
    const size_t start = text_start(1);
    const int written =
        snprintf(bytes + start, GA_MAX_NPY_HEADER,
                 "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }%*s",
                 ga_dtype_size(header->dtype) == 1 ? '|' : order, type_codes[header->dtype],
                 header->fortran_order ? "True" : "False",
                 ga_shape_text(header->rank, header->shape).text, room_to_grow(header), "");
    const size_t end = start + (size_t)written;
    const size_t size =
        (size_t)ga_round_up((int64_t)end + 2, ALIGNMENT); /* a space and a newline */
    memset(bytes + end, ' ', size - end);
    bytes[size - 1] = '\n';

    memcpy(bytes, MAGIC, sizeof MAGIC);
    bytes[VERSION_AT] = 1;
    bytes[VERSION_AT + 1] = 0;
    bytes[LENGTH_AT] = (char)((size - start) & 0xff);
    bytes[LENGTH_AT + 1] = (char)((size - start) >> 8);
    return size;
}
