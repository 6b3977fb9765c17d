/* Finds how far one noisy photograph of a scene is shifted from another, by phase correlation. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <stdio.h>

enum { SCENE = 400, SIDE = 256, CORNER = 72, DOWN = 23, RIGHT = -41 };

static float random_level(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (float)(state >> 40) * 0x1p-23F - 1;
}

/* A rough landscape: each point leans on those above it and to its left. */
static void make_scene(float scene[SCENE][SCENE])
{
    for (int y = 1; y < SCENE; y++)
        for (int x = 1; x < SCENE; x++)
            scene[y][x] = 0.48F * (scene[y - 1][x] + scene[y][x - 1]) + random_level();
}

/* Each photograph has its own exposure and its own noise. */
static ga_array *photograph(ga_queue *q, float scene[SCENE][SCENE], int top, int left, float gain)
{
    static float pixels[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            pixels[y][x] = gain * (10 + scene[top + y][left + x]) + random_level();
    return ga_from_host(q, GA_F32, GA_SHAPE(SIDE, SIDE), pixels);
}

/* A shift turns each frequency's phase, so the phase differences alone transform back to a spike.
 * The window hides the edges, which do not move. */
static ga_array *phase_correlation(const ga_array *moved, const ga_array *fixed)
{
    const ga_fft_opts *both = GA_FFT_OPTS(.axes = GA_AXES(0, 1));
    ga_array *hann = ga_hann(GA_NEW, ga_queue_of(fixed), GA_F32, SIDE, GA_PERIODIC);
    ga_array *window = ga_multiply(GA_LAZY, ga_expand_dims(hann, GA_AXES(1)), hann);
    ga_array *a = ga_rfft(GA_NEW, ga_multiply(GA_LAZY, moved, window), both);
    ga_array *b = ga_rfft(GA_NEW, ga_multiply(GA_LAZY, fixed, window), both);
    return ga_irfft(GA_NEW, ga_eval(GA_LAZY, "a, b -> sign(a * conj(b))", GA_ARGS(a, b)), both);
}

int main(void)
{
    static float scene[SCENE][SCENE];
    make_scene(scene);

    ga_queue *q = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    ga_array *fixed = photograph(q, scene, CORNER, CORNER, 1);
    ga_array *moved = photograph(q, scene, CORNER - DOWN, CORNER - RIGHT, 0.7F);
    ga_array *centred = ga_fftshift(GA_LAZY, phase_correlation(moved, fixed), GA_ALL_AXES);
    int64_t peak = 0;
    ga_read(&peak, sizeof peak, GA_I64, ga_argmax(GA_LAZY, centred, GA_ALL_AXES));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    if (!q || status != GA_OK)
        return 1;

    const int64_t down = peak / SIDE - SIDE / 2, right = peak % SIDE - SIDE / 2;
    printf("found a shift of (%" PRId64 ", %" PRId64 "); it was (%d, %d)\n", down, right, DOWN,
           RIGHT);
    return down == DOWN && right == RIGHT ? 0 : 1;
}
