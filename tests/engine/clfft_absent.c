#include "array/fixture.h"

ARRAY_SUITE(clfft);

Test(clfft, a_library_without_it_says_so_at_the_call)
{
    const ga_array *x = ga_empty(queue, GA_C64, GA_SHAPE(8));
    assert_refused(ga_fft(GA_LAZY, x, GA_FFT_OPTS(.engine = GA_ENGINE_CLFFT)), GA_ERR_UNSUPPORTED,
                   "built without clFFT");
}
