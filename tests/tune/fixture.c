#include "tune/fixture.h"

#include <stdlib.h>

static sample made;

void free_sample(void)
{
    ga_free(made.y);
    ga_free(made.x);
    ga_free(made.answer);
}

sample *make_sample(ga_queue *queue)
{
    static const int64_t size = N;
    int32_t y[N], x[N], answer[N];
    for (int i = 0; i < N; i++) {
        y[i] = 100 * i;
        x[i] = i + 1;
        answer[i] = y[i] + 2 * x[i];
    }
    static const ga_snippet defaults[] = {{"FAULT", "0"}, {"ITEMS", "1"}};
    made = (sample){
        .desc = {sizeof(ga_kernel_desc), "add_twice", "global int *y, global const int *x, int n",
                 "#if FAULT == 3\n#error planted\n#endif\n"
                 "for (int k = 0; k < ITEMS; k++) {\n"
                 "    const int i = get_global_id(0) * ITEMS + k;\n"
                 "    if (i < n && FAULT != 1)\n"
                 "        y[FAULT == 4 ? i + 99999 : i] += 2 * x[i] + (FAULT == 2 && i == 7);\n"
                 "}\n",
                 .defines = {defaults, 2}},
        .y = ga_from_host(queue, GA_I32, GA_SHAPE(N), y),
        .x = ga_from_host(queue, GA_I32, GA_SHAPE(N), x),
        .answer = ga_from_host(queue, GA_I32, GA_SHAPE(N), answer),
        .args = {made.operands, 3},
        .opts = {sizeof(ga_tune_opts), .global = {&size, 1}, .local = "GROUP",
                 .answers = {"y", {made.answers, 1}}, .runs = 1, .quiet = true},
    };
    made.operands[0] = GA_OPERAND(made.y);
    made.operands[1] = GA_OPERAND(made.x);
    made.operands[2] = GA_OPERAND(N);
    made.answers[0] = GA_OPERAND(made.answer);
    cr_assert_not_null(made.answer, "%s", ga_last_error());
    assert_ok(ga_queue_finish(queue));
    ga_queue_free(queue);
    return &made;
}

ga_study *tune_sample(const sample *tuned)
{
    ga_study *study = ga_tune(&tuned->desc, &tuned->opts, tuned->args);
    cr_assert_not_null(study, "%s", ga_last_error());
    return study;
}

int count_trials(const ga_study *study)
{
    int count = 0;
    while (ga_study_trial_at(study, count))
        count++;
    return count;
}

double number_of(const ga_trial *trial, const char *name)
{
    const ga_metric *metric = ga_trial_metric(trial, name);
    cr_assert(metric && !metric->text, "there is no number %s", name);
    return metric->number;
}

int observed;

static ga_status report_cost(ga_observation *seen)
{
    observed++;
    return ga_report_number(seen, "cost",
                            (double)llabs(ga_config_value(seen->config, "GROUP") - 4));
}

const ga_observer coster = {sizeof(ga_observer), "coster", .results = report_cost};

char *text_of(const char *path)
{
    static char text[1 << 16];
    FILE *stream = fopen(path, "r");
    cr_assert_not_null(stream, "%s", path);
    text[fread(text, 1, sizeof text - 1, stream)] = '\0';
    fclose(stream);
    return text;
}

void write_text(const char *path, const char *text)
{
    FILE *stream = fopen(path, "w");
    cr_assert(stream && fputs(text, stream) >= 0 && fclose(stream) == 0);
}
