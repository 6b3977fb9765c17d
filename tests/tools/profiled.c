/* Usage: profiled TRACE NAME...
 * Uploads on two queues, and saves a trace of made-up work with those names, in the user's locale.
 * It ends in another folder, and by _exit if PROFILED_DIES is set. */
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include <gpuarray/gpuarray.h>

#include "runtime/profile/profile.h"

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    printf("%.1f\n", 0.5);

    ga_profile *profile = ga_profile_new();
    const int track = ga_profile_add_track(profile, "a \"device\"");
    for (int i = 2; i < argc; i++)
        ga_profile_add(profile, track, (ga_label){argv[i], i}, 2000 * (int64_t)i, 1005);
    ga_profile_rank(profile);
    ga_profile_save_trace(profile, argv[1]);
    ga_profile_free(profile);

    /* The queues are left open, and the last upload is not waited for. */
    setenv("GPUARRAY_TEST_LEAKS", "on purpose", 1);
    static const float data[1000];
    ga_queue *queues[] = {ga_queue_open(NULL), ga_queue_open(NULL)};
    for (int i = 0; i < 2; i++) {
        ga_free(ga_from_host(queues[i], GA_F32, GA_SHAPE(1000), data));
        ga_queue_finish(queues[i]);
    }
    ga_queue_after(queues[0], GA_EVENTS(ga_user_event(ga_queue_context(queues[0]))));
    ga_from_host(queues[0], GA_F32, GA_SHAPE(1000), data);
    if (getenv("PROFILED_DIES"))
        _exit(0);
    return chdir("..") != 0 || ga_last_status() != GA_OK;
}
