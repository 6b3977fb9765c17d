#include "tune/line.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/integer.h"
#include "tune/decimal.h"

enum { HEX_DIGITS = 16 };

static const struct word {
    const char *text;
    ga_line_kind kind;
    ga_status status;
} words[] = {
    {"ok", GA_LINE_TRIAL, GA_OK},
    {"wrong", GA_LINE_TRIAL, GA_ERR_MISMATCH},
    {"unbuilt", GA_LINE_TRIAL, GA_ERR_BUILD},
    {"unlaunched", GA_LINE_TRIAL, GA_ERR_LAUNCH},
    {"data", GA_LINE_DATA, GA_OK},
    {"begun", GA_LINE_BEGUN, GA_OK},
    {"dropped", GA_LINE_DROPPED, GA_OK},
};

static const char *word_for(ga_line_kind kind, ga_status status)
{
    const struct word *word = words;
    while (word < words + GA_LENGTH(words) - 1 && (word->kind != kind || word->status != status))
        word++;
    return word->text;
}

const char *ga_outcome_word(ga_status status)
{
    return word_for(GA_LINE_TRIAL, status);
}

/* ---- Writing ---- */

static size_t begin_line(ga_text *text, uint64_t key, const char *word)
{
    const size_t start = text->length;
    ga_text_format(text, GA_LINE_TAG "%d %016" PRIx64 " %s ", GA_LINE_VERSION, key, word);
    return start;
}

static void add_field(ga_text *text, char kind, const char *name, const char *value)
{
    ga_text_format(text, "%c:%s=", kind, name);
    for (const unsigned char *c = (const unsigned char *)value; *c; c++) {
        if (*c <= ' ' || *c > '~' || *c == '%')
            ga_text_format(text, "%%%02x", *c);
        else
            ga_text_append(text, c, 1);
    }
    ga_text_add(text, " ");
}

static void end_line(ga_text *text, size_t start)
{
    if (text->status == GA_OK)
        ga_text_format(
            text, "%016" PRIx64 "\n",
            ga_fingerprint(GA_FINGERPRINT_START, text->bytes + start, text->length - start));
}

void ga_line_write(ga_text *text, const ga_line *line)
{
    const ga_trial *trial = &line->trial;
    const size_t start = begin_line(text, line->key, word_for(line->kind, trial->status));
    for (int i = 0; i < trial->config.n; i++)
        ga_text_format(text, "p:%s=%" PRId64 " ", trial->config.names[i], trial->config.values[i]);
    for (int i = 0; i < line->observer_count; i++)
        add_field(text, 'o', line->observers[i], "");
    for (int i = 0; i < trial->metric_count; i++) {
        const ga_metric *metric = &trial->metrics[i];
        if (metric->text)
            add_field(text, 't', metric->name, metric->text);
        else
            add_field(text, 'n', metric->name, ga_decimal_exact(metric->number).text);
    }
    if (trial->status != GA_OK)
        add_field(text, 'c', "cause", trial->cause);
    if (line->data)
        ga_text_format(text, "d:data=%016" PRIx64 " ", line->data);
    end_line(text, start);
}

void ga_line_write_key(ga_text *text, const ga_study_key *key)
{
    const size_t start = begin_line(text, key->fingerprint, "key");
    add_field(text, 't', "name", key->name);
    add_field(text, 't', "source", key->source);
    add_field(text, 't', "device", key->device);
    add_field(text, 't', "driver", key->driver);
    add_field(text, 't', "problem", key->problem);
    end_line(text, start);
}

/* ---- Reading ---- */

static bool read_hex(const char *text, int count, uint64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    *number = 0;
    for (int i = 0; i < count; i++) {
        const char *digit = text[i] ? strchr(digits, text[i]) : NULL;
        if (!digit)
            return false;
        *number = *number << 4 | (uint64_t)(digit - digits);
    }
    return true;
}

static bool unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        uint64_t byte = (unsigned char)*from;
        if (byte == '%' && (!read_hex(from + 1, 2, &byte) || byte == 0))
            return false;
        from += *from == '%' ? 2 : 0;
        *to++ = (char)byte;
    }
    *to = '\0';
    return true;
}

static bool read_parameter(ga_config *config, ga_line_room *room, const char *name,
                           const char *value)
{
    if (config->n == GA_MAX_TUNE_PARAMS)
        return false;
    char *end;
    errno = 0;
    room->names[config->n] = name;
    room->values[config->n++] = strtoll(value, &end, 10);
    return errno == 0 && end != value && !*end;
}

static bool read_metric(ga_trial *trial, ga_line_room *room, ga_metric metric)
{
    if (trial->status != GA_OK || trial->metric_count == GA_MAX_TUNE_METRICS ||
        ga_trial_metric(trial, metric.name))
        return false;
    room->metrics[trial->metric_count++] = metric;
    return true;
}

static bool read_field(ga_line *line, ga_line_room *room, char *field)
{
    if (field[1] != ':')
        return false;
    char *name = field + 2;
    const int length = ga_identifier_at(name).length;
    if (length == 0 || length > GA_MAX_KERNEL_NAME || name[length] != '=')
        return false;
    name[length] = '\0';
    char *value = name + length + 1;
    if (!unescape(value) || strlen(value) > GA_MAX_TUNE_TEXT)
        return false;

    double number;
    switch (*field) {
    case 'p':
        return read_parameter(&line->trial.config, room, name, value);
    case 'n':
        return ga_decimal_read(value, &number) &&
               read_metric(&line->trial, room, (ga_metric){name, NULL, number});
    case 't':
        return read_metric(&line->trial, room, (ga_metric){name, value, NAN});
    case 'o':
        if (line->observer_count == GA_LENGTH(room->observers))
            return false;
        room->observers[line->observer_count++] = name;
        return true;
    case 'c':
        line->trial.cause = value;
        return line->trial.status != GA_OK;
    case 'd':
        return read_hex(value, HEX_DIGITS, &line->data) && !value[HEX_DIGITS];
    default:
        return true;
    }
}

/* Of a line that has lost its checksum. */
static ga_line_kind read_body(ga_line *line, ga_line_room *room, char *text)
{
    char *rest;
    strtok_r(text, " ", &rest);
    const char *key = strtok_r(NULL, " ", &rest), *said = strtok_r(NULL, " ", &rest);
    if (!key || !said || !read_hex(key, HEX_DIGITS, &line->key) || key[HEX_DIGITS])
        return GA_LINE_DAMAGED;
    for (const struct word *word = words; word < words + GA_LENGTH(words); word++) {
        if (strcmp(word->text, said) != 0)
            continue;
        line->trial.status = word->status;
        for (char *field; (field = strtok_r(NULL, " ", &rest));)
            if (!read_field(line, room, field))
                return GA_LINE_DAMAGED;
        return word->kind;
    }
    return GA_LINE_REMARK;
}

int ga_line_version(const char *text)
{
    if (strncmp(text, GA_LINE_TAG, strlen(GA_LINE_TAG)) != 0)
        return 0;
    int version = 0;
    for (text += strlen(GA_LINE_TAG); ga_is_digit(*text) && version < 100000; text++)
        version = 10 * version + (*text - '0');
    return version;
}

static bool is_whole(const char *text, size_t length)
{
    uint64_t checksum;
    return length > HEX_DIGITS && strlen(text) == length &&
           read_hex(text + length - HEX_DIGITS, HEX_DIGITS, &checksum) &&
           checksum == ga_fingerprint(GA_FINGERPRINT_START, text, length - HEX_DIGITS);
}

ga_line ga_line_read(char *text, size_t length, ga_line_room *room)
{
    ga_line line = {
        .trial = {{room->names, room->values, 0}, .cause = "", .metrics = room->metrics},
        .observers = room->observers,
    };
    const int version = ga_line_version(text);
    if (version == 0) {
        line.kind = GA_LINE_FOREIGN;
    } else if (!is_whole(text, length)) {
        line.kind = GA_LINE_DAMAGED;
    } else if (version > GA_LINE_VERSION) {
        line.kind = GA_LINE_LATER;
    } else {
        text[length - HEX_DIGITS] = '\0';
        line.kind = read_body(&line, room, text);
    }
    return line;
}
