/* Prints the transform of 1, 2, 3, 4 by clFFT. */
#include <stdio.h>

#include <gpuarray/gpuarray.h>

int main(void)
{
    const float ramp[4] = {1, 2, 3, 4};
    float spectrum[4][2];

    ga_queue *q = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    ga_array *x = ga_from_host(q, GA_F32, GA_SHAPE(4), ramp);
    ga_read(spectrum, sizeof spectrum, GA_C64,
            ga_fft(GA_NEW, x, GA_FFT_OPTS(.engine = GA_ENGINE_CLFFT)));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);

    for (int i = 0; status == GA_OK && i < 4; i++)
        printf("%d%+di%c", (int)spectrum[i][0], (int)spectrum[i][1], i < 3 ? ' ' : '\n');
    return status != GA_OK;
}
