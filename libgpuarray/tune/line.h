/* One line of a store, which stands alone, so that damage costs only the lines that it touches:
 *
 *     gpuarray-tuning-1 KEY WORD FIELD... CHECKSUM
 *
 * KEY is the key's fingerprint and CHECKSUM that of all before it, each as 16 hexadecimal digits.
 * WORD is an outcome, or "key", "data", "begun" or "dropped". A FIELD is KIND:NAME=VALUE, in which
 * spaces, percent signs and all but printable ASCII are written %XX. The kinds are p for a
 * parameter, o for an observer, n and t for a metric that is a number or a text, c for the cause,
 * and d for the fingerprint of the inputs and answers, which a trial need not have.
 *
 * Unknown words and kinds are passed over. Later versions must keep the first and last parts. */
#pragma once

#include "base/text.h"
#include "tune/key.h"

#define GA_LINE_TAG "gpuarray-tuning-"
enum { GA_LINE_VERSION = 1 };

typedef enum ga_line_kind {
    GA_LINE_FOREIGN, /* has no tag */
    GA_LINE_DAMAGED,
    GA_LINE_LATER,   /* whole, and of a later version */
    GA_LINE_REMARK,  /* for people, such as the key in words */
    GA_LINE_DATA,    /* a study has come with other data than the last */
    GA_LINE_BEGUN,   /* a trial of this configuration has begun */
    GA_LINE_DROPPED, /* the study failed during it */
    GA_LINE_TRIAL,
} ga_line_kind;

typedef struct ga_line {
    ga_line_kind kind;
    uint64_t key;
    ga_trial trial;
    const char *const *observers;
    int observer_count;
    uint64_t data; /* see ga_answers; 0 if the line does not say */
} ga_line;

/* What a line that has been read points into, beside its text. */
typedef struct ga_line_room {
    const char *names[GA_MAX_TUNE_PARAMS];
    int64_t values[GA_MAX_TUNE_PARAMS];
    ga_metric metrics[GA_MAX_TUNE_METRICS];
    const char *observers[1 + GA_MAX_TUNE_OBSERVERS];
} ga_line_room;

/* Takes any `length` bytes with a terminator after them and no line ending, and overwrites them. */
ga_line ga_line_read(char *text, size_t length, ga_line_room *room);

/* The version that a text claims, whole or not; 0 if it claims none. */
int ga_line_version(const char *text);

/* Each appends a line, with its ending. */
void ga_line_write(ga_text *text, const ga_line *line);
void ga_line_write_key(ga_text *text, const ga_study_key *key);

/* "ok", "wrong", "unbuilt" or "unlaunched". */
const char *ga_outcome_word(ga_status status);
