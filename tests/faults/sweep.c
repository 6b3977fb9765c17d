/* Usage: gpuarray-faults FOLDER [SCENE...]
 *
 * Plays each scene with its first call of a kind failing, then its second, and so on until none is
 * left: failing that call alone, and failing all from there on. It writes its files in FOLDER. Each
 * trial is announced on stderr, so the last line there names one that crashes or hangs. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "injector.h"
#include "ledger.h"
#include "scenes.h"

#define BIT(status) (1u << (status))

enum { PATIENCE_SECONDS = 300, MAX_COMPLAINTS = 12, WATCHED_FILES = 64 };

static const struct {
    const char *name;
    unsigned statuses; /* that such a fault may end in */
} kinds[] = {
    [HOST_MEMORY] = {"host memory", BIT(GA_ERR_MEMORY)},
    [DRIVER] = {"driver", BIT(GA_ERR_MEMORY) | BIT(GA_ERR_DEVICE) | BIT(GA_ERR_LAUNCH)},
    [DEVICE_MEMORY] = {"device memory", BIT(GA_ERR_MEMORY)},
};

static char trial_name[128];
static int complaints;

/* The failures of one playing. */
static struct {
    unsigned allowed;
    ga_status expected; /* until it has come */
    int unexpected;
} failures;

bool complain(const char *format, ...)
{
    printf("%s: ", trial_name);
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
    complaints++;
    return false;
}

bool is_sound(void)
{
    return ga_last_status() == GA_OK;
}

void note(ga_status status)
{
    if (status != GA_OK && status != ga_last_status())
        complain("a call gave status %d, and recorded %d: %s", status, ga_last_status(),
                 ga_last_error());
}

static void on_failure(ga_status status, const char *message, void *user)
{
    (void)user;
    if (status == failures.expected) {
        failures.expected = GA_OK;
        return;
    }
    failures.unexpected++;
    if (!(failures.allowed & BIT(status)) || strncmp(message, "ga_", 3) != 0)
        complain("a failure of the wrong kind, %d: %s", status, message);
}

static void play(const scene *played, const stage *on, unsigned allowed)
{
    failures.allowed = allowed;
    failures.expected = played->ends_with;
    failures.unexpected = 0;
    const ga_scope scope = ga_scope_begin();
    played->play(on);
    const bool has_failed = ga_scope_end(scope) != GA_OK;
    if (has_failed != (failures.unexpected > 0 || failures.expected != played->ends_with))
        complain("the scope and the handler disagree on whether it failed");
    if (failures.expected != GA_OK && failures.unexpected == 0)
        complain("it did not end with status %d", played->ends_with);
    failures.allowed = 0;
    ga_clear_error();
}

/* ---- The stage ---- */

static float ramp[ELEMENTS];

static stage set_stage(void)
{
    ga_context *context = ga_context_new(GA_DEVICES(ga_device_find(NULL)));
    ga_queue *queue = ga_queue_new(context, 0, 0);
    ga_context_free(context);
    return (stage){queue, ga_from_host(queue, GA_F32, GA_SHAPE(ROWS, COLUMNS), ramp)};
}

static void check_input(const stage *on)
{
    /* A failed wait leaves the fault of earlier work to the next. */
    failures.allowed = BIT(GA_ERR_BOUNDS);
    ga_queue_finish(on->queue);
    failures.allowed = 0;
    if (ga_compare_host(on->x, ramp, sizeof ramp, GA_F32, GA_CHECK_OPTS(.exact = true)) != GA_OK)
        complain("the input is damaged");
    ga_clear_error();
}

static int count_open_files(void)
{
    int count = 0;
    for (int file = 0; file < WATCHED_FILES; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static void clear_stage(const stage *on)
{
    ga_free((ga_array *)on->x);
    ga_queue_free(on->queue);
    forget_descriptions();

    /* A driver's thread may be the one that frees a buffer's pages. */
    for (int tries = 0; ledger_totals().references > 0 && tries < 1000; tries++)
        usleep(1000);
    if (ledger_totals().references == 0)
        return;
    complain("these leaked, and would spoil all later trials:");
    ledger_print();
    exit(1);
}

/* ---- Trials: each tells whether its fault struck ---- */

static bool run_trial(const scene *played, fault planned)
{
    alarm(PATIENCE_SECONDS);
    const int open_files = count_open_files();
    stage on = played->is_first_use ? (stage){0} : set_stage();
    arm(planned);
    play(played, on.queue ? &on : NULL, kinds[planned.kind].statuses);
    const char *struck = disarm();
    fprintf(stderr, "    %s\n", struck ? struck : "is past the last");

    /* Running out of device memory once is always met by a second try. */
    const bool is_hidden = !struck || (planned.kind == DEVICE_MEMORY && !planned.persists);
    if (failures.unexpected > !is_hidden && !(struck && planned.persists))
        complain("%d failures came of %s", failures.unexpected, struck ? struck : "no fault");

    if (played->is_first_use)
        on = set_stage();
    check_input(&on);
    if (on.x)
        play(played, &on, 0);
    clear_stage(&on);

    /* A driver opens files of its own, for good, as it first does each thing. */
    if (planned.place >= 0 && !played->is_first_use && count_open_files() > open_files)
        complain("a file is left open");
    return struck;
}

static bool run_trial_in_child(const scene *played, fault planned)
{
    enum { STRUCK = 64, COMPLAINED = 32 };
    if (fork() == 0) {
        complaints = 0;
        const bool struck = run_trial(played, planned);
        _exit((struck ? STRUCK : 0) | (complaints ? COMPLAINED : 0));
    }
    int ending = 0;
    wait(&ending);
    if (!WIFEXITED(ending) || WEXITSTATUS(ending) & ~STRUCK)
        complain("its process failed");
    return !WIFEXITED(ending) || WEXITSTATUS(ending) & STRUCK;
}

static bool try_fault(const scene *played, fault planned)
{
    snprintf(trial_name, sizeof trial_name, "%s, %s %s call %ld", played->name,
             kinds[planned.kind].name, planned.persists ? "from" : "at", planned.place);
    fprintf(stderr, "%s\n", trial_name);
    return (played->is_first_use ? run_trial_in_child : run_trial)(played, planned);
}

static void sweep(const scene *played)
{
    const int limit = complaints + MAX_COMPLAINTS;
    try_fault(played, (fault){.place = -1}); /* a rehearsal, with none */

    long places[FAULT_KINDS] = {0};
    for (fault_kind kind = 0; kind < FAULT_KINDS; kind++)
        while (complaints < limit && try_fault(played, (fault){kind, places[kind], false}))
            try_fault(played, (fault){kind, places[kind]++, true});
    printf("%-18s %4ld allocations, %4ld calls to the driver, %3ld for its memory\n", played->name,
           places[HOST_MEMORY], places[DRIVER], places[DEVICE_MEMORY]);
}

static bool is_among(const char *name, char **names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

int main(int argc, char **argv)
{
    if (argc < 2 || chdir(argv[1]) != 0) {
        fprintf(stderr, "usage: gpuarray-faults FOLDER [SCENE...]\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    ga_set_error_handler(on_failure, NULL);
    for (int i = 0; i < ELEMENTS; i++)
        ramp[i] = (float)i;

    int swept = 0;
    for (const scene *each = scenes; each->name; each++) {
        if (argc == 2 ? !each->is_planted : is_among(each->name, argv + 2)) {
            sweep(each);
            swept++;
        }
    }
    if (swept < argc - 2)
        printf("only %d of the %d names are scenes\n", swept, argc - 2);
    return complaints > 0 || swept < argc - 2;
}
