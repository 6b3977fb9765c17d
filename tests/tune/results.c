#include <math.h>
#include <stdlib.h>

#include "tune/fixture.h"
#include "tune/study.h"

static const char awkward[] = "\"\\\n\033[2J\xc2\x9b\xc3\xa9\xff%s";

/* A study as a search would leave it. */
static ga_study *make_study(void)
{
    ga_study *study = calloc(1, sizeof *study);
    assert_ok(ga_search_space_read(&study->space, GA_TUNE_PARAMS({"TILE", GA_INTS(8, 16, -32, 64)}),
                                   &study->arena));
    study->key = (ga_study_key){"f", "00ff", "the \"card\"", "1.0", "(f32[4])", 0};
    study->objective = "-speed";
    char cause[200] = "line one\n";
    memset(cause + strlen(cause), 'x', 100);
    const ga_trial trials[] = {
        {.status = GA_ERR_BUILD, .cause = cause},
        {.cause = "", .metrics = (ga_metric[]){{"speed", NULL, NAN}}, .metric_count = 1},
        {.cause = "", .metrics = (ga_metric[]){{"speed", NULL, 0.1 + 0.2}}, .metric_count = 1},
        {.cause = "",
         .metrics = (ga_metric[]){{"speed", NULL, 139264}, {"note", awkward, NAN}},
         .metric_count = 2},
    };
    for (int i = 0; i < 4; i++)
        assert_ok(ga_study_put(study, i, &trials[i]));
    return study;
}

#define TEN "xxxxxxxxxx"
#define NINETY TEN TEN TEN TEN TEN TEN TEN TEN TEN
#define BEST                                                                           \
    "{\"config\": {\"TILE\": 64}, \"outcome\": \"ok\", \"cause\": \"\", \"metrics\": " \
    "{\"speed\": 139264, \"note\": \"\\u0022\\u005c\\u000a\\u001b[2J\xc2\x9b\xc3\xa9\\ufffd%s\"}}"

Test(tune_results, text_stays_text_and_numbers_keep_their_point)
{
    use_german_locale();
    ga_study *study = make_study();
    const char *path = path_in(temporary_folder(), "results");
    FILE *stream = fopen(path, "w");
    assert_ok(ga_study_print(study, stream));
    fclose(stream);
    cr_assert_str_eq(text_of(path),
                     "TILE   speed          note  outcome\n"
                     "  64  139264  \"\\  [2J \xc3\xa9\xff%s  best\n"
                     " -32     0.3             -  ok\n"
                     "  16     nan             -  ok\n"
                     "   8       -             -  unbuilt: line one " NINETY "x...\n");

    assert_ok(ga_study_save_json(study, path));
    cr_assert_str_eq(text_of(path),
                     "{\"version\": 1,\n \"name\": \"f\",\n \"source\": \"00ff\",\n"
                     " \"device\": \"the \\u0022card\\u0022\",\n \"driver\": \"1.0\",\n"
                     " \"problem\": \"(f32[4])\",\n \"objective\": \"-speed\",\n \"best\": " BEST
                     ",\n \"trials\": [\n"
                     "  {\"config\": {\"TILE\": 8}, \"outcome\": \"unbuilt\", \"cause\": \"line "
                     "one\\u000a" NINETY TEN "\", \"metrics\": {}},\n"
                     "  {\"config\": {\"TILE\": 16}, \"outcome\": \"ok\", \"cause\": \"\", "
                     "\"metrics\": {\"speed\": null}},\n"
                     "  {\"config\": {\"TILE\": -32}, \"outcome\": \"ok\", \"cause\": \"\", "
                     "\"metrics\": {\"speed\": 0.30000000000000004}},\n"
                     "  " BEST "\n ]}\n");
    cr_assert_eq(ga_study_best(study, "speed")->config.values[0], -32);
    ga_study_free(study);
}

Test(tune_results, a_failure_to_write_is_reported_and_a_store_is_not_overwritten)
{
    ga_study *study = make_study();
    silence_errors();
    const char *path = path_in(temporary_folder(), "store");
    write_text(path, "gpuarray-tuning-1 ...\n");
    ga_study_save_json(study, path);
    assert_failed(GA_ERR_ARGUMENT, "is a store");
    ga_study_save_json(study, path_in(path, "below"));
    assert_failed(GA_ERR_IO, "cannot write");
    ga_study_save_json(study, NULL);
    assert_failed(GA_ERR_ARGUMENT, "the path is NULL");

    FILE *read_only = fopen(path, "r");
    ga_study_print(study, read_only);
    assert_failed(GA_ERR_IO, "cannot write the table");
    fclose(read_only);
    ga_study_print(study, NULL);
    assert_failed(GA_ERR_ARGUMENT, "the stream is NULL");
    cr_assert_str_eq(text_of(path), "gpuarray-tuning-1 ...\n");
    ga_study_free(study);
}
