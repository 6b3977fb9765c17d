#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <gpuarray/gpuarray.h>

#include "catalogue.h"
#include "failure.h"
#include "lengths.h"
#include "report.h"

enum { EXIT_USAGE = 2 };
enum { MIB = 1 << 20, GPU_MIB = 1024, CPU_MIB = 64, MAX_MIB = 16384 };

static const method careful = {0.020, MAX_BATCHES, 0.25};
static const method quick = {0.003, MIN_BATCHES, 0};
static const method first_call = {0};

/* Cases that an option runs alone. */
typedef struct family {
    int letter;
    const char *name;
    case_list *cases;
} family;

static const family families[] = {
    {'p', "programs", program_case},
    {'r', "primitives", primitive_case},
    {'f', "filters", filter_case},
    {'n', "lengths", length_case},
    {0},
};

typedef struct options {
    const char *program, *device;
    long mebibytes; /* 0: by the type of device */
    bool json, sweep, first, list, help;
    const family *only; /* or NULL */
    char **words;
    int word_count;
} options;

static void print_help(const char *program)
{
    printf("usage: %s [OPTION...] [ID...]\n"
           "Times %s on the given cases, by default the standard ones, and checks each result.\n\n"
           "  --device FILTER  the device to use, such as gpu, cpu or a part of its name\n"
           "  --size MIB       the size of each input (default: %d on a GPU, %d on a CPU)\n"
           "  --sweep          run the grid of layouts and dtypes; with IDs, the cases\n"
           "                   whose id contains one of them\n"
           "  --programs       run the row programs, which take the place of IDs\n"
           "  --primitives     run the primitives, likewise\n"
           "  --filters        run the filters, likewise\n"
           "  --lengths        run the scan over lengths of transforms, likewise\n"
           "  --first          time the first call of each case, with its builds\n"
           "  --json           print JSON\n"
           "  --list           print the ids, and run nothing\n"
           "  --help           print this\n\n"
           "These ids take any length N from 1 to %d:\n ",
           program, subject.name, GPU_MIB, CPU_MIB, MAX_LENGTH);
    print_families(stdout);
    putchar('\n');
}

static bool parse_size(const char *text, long *mebibytes)
{
    char *end;
    *mebibytes = strtol(text, &end, 10);
    return (!*end && *mebibytes >= 1 && *mebibytes <= MAX_MIB) ||
           fail("--size takes a number of MiB from 1 to %d, not '%s'", MAX_MIB, text);
}

static bool refuse_others(const family *only)
{
    return fail("--%s takes no IDs, no --sweep and no other family of cases", only->name);
}

/* Does nothing for the letter of another option. */
static bool choose_family(int letter, options *asked)
{
    for (const family *each = families; each->name; each++) {
        if (each->letter != letter)
            continue;
        if (asked->only && asked->only != each)
            return refuse_others(asked->only);
        asked->only = each;
    }
    return true;
}

static bool parse_options(int argc, char **argv, options *asked)
{
    static const struct option known[] = {
        {"device", required_argument, NULL, 'd'}, {"size", required_argument, NULL, 's'},
        {"sweep", no_argument, NULL, 'w'},        {"programs", no_argument, NULL, 'p'},
        {"json", no_argument, NULL, 'j'},         {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},         {"primitives", no_argument, NULL, 'r'},
        {"filters", no_argument, NULL, 'f'},      {"lengths", no_argument, NULL, 'n'},
        {"first", no_argument, NULL, '1'},        {0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == '?')
            return fail("--help lists the options");
        if (letter == 's' && !parse_size(optarg, &asked->mebibytes))
            return false;
        if (!choose_family(letter, asked))
            return false;
        if (letter == 'd')
            asked->device = optarg;
        asked->sweep |= letter == 'w';
        asked->first |= letter == '1';
        asked->json |= letter == 'j';
        asked->list |= letter == 'l';
        asked->help |= letter == 'h';
    }
    asked->words = argv + optind;
    asked->word_count = argc - optind;
    if (asked->only && (asked->sweep || asked->word_count))
        return refuse_others(asked->only);
    return true;
}

static bool in_sweep(const char *word)
{
    bench_case c;
    for (int index = 0; sweep_case(index, MIB, &c); index++)
        if (strstr(c.id, word))
            return true;
    return false;
}

static bool words_are_known(const options *asked)
{
    for (int i = 0; i < asked->word_count; i++) {
        const char *word = asked->words[i];
        bench_case c;
        if (asked->sweep && !in_sweep(word))
            return fail("no id of the sweep contains '%s'; --sweep --list prints them", word);
        if (!asked->sweep && !find_case(word, MIB, &c))
            return fail("there is no case '%s'; see --list and --help", word);
    }
    return true;
}

/* Gives the next case asked for, and advances `cursor`, which starts at 0. */
static bool next_case(const options *asked, int64_t bytes, int *cursor, bench_case *c)
{
    if (asked->only)
        return asked->only->cases((*cursor)++, bytes, c);
    if (!asked->word_count)
        return (asked->sweep ? sweep_case : standard_case)((*cursor)++, bytes, c);
    if (!asked->sweep)
        return *cursor < asked->word_count && find_case(asked->words[(*cursor)++], bytes, c);
    while (sweep_case((*cursor)++, bytes, c))
        for (int i = 0; i < asked->word_count; i++)
            if (strstr(c->id, asked->words[i]))
                return true;
    return false;
}

static result run_case(const setting *run, const bench_case *c)
{
    forget_failure();
    double seconds[] = {NAN, (double)case_bytes(c) / run->copy_rate};
    if (bare.accepts(run->on, c))
        measure_in_turns((const contender *[]){&subject, &bare}, run->on, c, run->how, seconds);
    else
        seconds[0] = measure(&subject, run->on, c, run->how);
    result outcome = {.of = c, .seconds = seconds[0], .roof_seconds = seconds[1]};
    if (c->work == WORK_CHECK && !isnan(outcome.seconds))
        outcome.host_bytes = measure_host_memory(&subject, run->on, c);
    if (isnan(outcome.seconds) || isnan(outcome.roof_seconds) || isnan(outcome.host_bytes))
        outcome.error = failure();
    return outcome;
}

/* Returns false, after recording a failure, unless every case ran and was right. */
static bool run_cases(const options *asked, const rig *on)
{
    const int64_t mebibytes = asked->mebibytes ? asked->mebibytes : on->is_cpu ? CPU_MIB : GPU_MIB;
    const bool has_many = asked->sweep || (asked->only && asked->only->cases == length_case);
    setting run = {on,
                   asked->first ? &first_call
                   : has_many   ? &quick
                                : &careful,
                   .input_bytes = mebibytes * MIB};
    bench_case c = case_sized(&(case_form){"copy", WORK_COPY, GA_F32, .rank = 1}, run.input_bytes);
    run.copy_rate = (double)case_bytes(&c) / measure(&bare, on, &c, &careful);
    if (isnan(run.copy_rate))
        return false;

    const report *out = asked->json ? &json_report : asked->sweep ? &grid_report : &table_report;
    int count = 0, failed = 0;
    out->begin(&run);
    for (int cursor = 0; next_case(asked, run.input_bytes, &cursor, &c);) {
        fflush(stdout);
        if (!subject.accepts(on, &c))
            continue;
        const result outcome = run_case(&run, &c);
        out->add(&outcome);
        count++;
        failed += outcome.error != NULL;
    }
    out->end();
    fflush(stdout);
    forget_failure();
    return !failed || fail("%d of %d cases failed", failed, count);
}

static int exit_with(const options *asked, int status)
{
    fprintf(stderr, "%s: %s\n", asked->program, failure());
    return status;
}

int main(int argc, char **argv)
{
    const char *slash = strrchr(argv[0], '/');
    options asked = {.program = slash ? slash + 1 : argv[0]};
    if (!parse_options(argc, argv, &asked) || !words_are_known(&asked))
        return exit_with(&asked, EXIT_USAGE);
    if (asked.help) {
        print_help(asked.program);
        return EXIT_SUCCESS;
    }
    if (asked.list) {
        bench_case c;
        for (int cursor = 0; next_case(&asked, MIB, &cursor, &c);)
            puts(c.id);
        return EXIT_SUCCESS;
    }

    rig on;
    const bool ok = rig_open(&on, asked.device) && run_cases(&asked, &on);
    ga_queue_free(on.queue);
    return ok ? EXIT_SUCCESS : exit_with(&asked, EXIT_FAILURE);
}
