#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/replacement.h"
#include "tune/decimal.h"
#include "tune/line.h"
#include "tune/study.h"

static void write_string(FILE *stream, const char *before, const char *text, const char *after)
{
    fprintf(stream, "%s\"", before);
    ga_json_write_escaped(stream, text);
    fprintf(stream, "\"%s", after);
}

static void write_trial(FILE *stream, const ga_trial *trial)
{
    fputs("{\"config\": {", stream);
    for (int i = 0; i < trial->config.n; i++) {
        write_string(stream, i ? ", " : "", trial->config.names[i], ": ");
        fprintf(stream, "%" PRId64, trial->config.values[i]);
    }
    write_string(stream, "}, \"outcome\": ", ga_outcome_word(trial->status), "");
    write_string(stream, ", \"cause\": ", trial->cause, ", \"metrics\": {");
    for (int i = 0; i < trial->metric_count; i++) {
        const ga_metric *metric = &trial->metrics[i];
        write_string(stream, i ? ", " : "", metric->name, ": ");
        if (metric->text)
            write_string(stream, "", metric->text, "");
        else if (isfinite(metric->number))
            fputs(ga_decimal_exact(metric->number).text, stream);
        else
            fputs("null", stream);
    }
    fputs("}}", stream);
}

static void write_study(FILE *stream, const ga_study *study)
{
    write_string(stream, "{\"version\": 1,\n \"name\": ", study->key.name, ",\n");
    write_string(stream, " \"source\": ", study->key.source, ",\n");
    write_string(stream, " \"device\": ", study->key.device, ",\n");
    write_string(stream, " \"driver\": ", study->key.driver, ",\n");
    write_string(stream, " \"problem\": ", study->key.problem, ",\n");
    write_string(stream, " \"objective\": ", study->objective, ",\n \"best\": ");
    const ga_trial *best = ga_study_winner(study, study->objective);
    if (best)
        write_trial(stream, best);
    else
        fputs("null", stream);
    fputs(",\n \"trials\": [", stream);
    for (int i = 0; i < ga_study_count(study); i++) {
        fputs(i ? ",\n  " : "\n  ", stream);
        write_trial(stream, study->trials[i]);
    }
    fputs("\n ]}\n", stream);
}

/* One name for both the store and the JSON would cost the store. */
static bool is_store(const char *path)
{
    char start[sizeof GA_LINE_TAG + 4] = "";
    const int file = GA_UNINTERRUPTED(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (file < 0)
        return false;
    const bool is_read = GA_UNINTERRUPTED(pread(file, start, sizeof start - 1, 0)) > 0;
    close(file);
    return is_read && strstr(start, GA_LINE_TAG);
}

ga_status ga_study_save_json(const ga_study *study, const char *path)
{
    GA_ENTER();
    if (!study)
        return ga_fail_null_argument("the study");
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    if (is_store(path))
        return ga_fail(GA_ERR_ARGUMENT, "\"%s\" is a store, whose results would be lost", path);
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, path));
    write_study(file.stream, study);
    return ga_replacement_end(&file,
                              ferror(file.stream) ? ga_fail_on_file("cannot write", path) : GA_OK);
}
