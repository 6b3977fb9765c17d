#include "base/error.h"
#include "engine/library/clfft.h"

static ga_status refuse(void)
{
    return ga_fail(GA_ERR_UNSUPPORTED, "the library was built without clFFT");
}

ga_status ga_clfft_check(int64_t length, ga_dtype dtype)
{
    (void)length, (void)dtype;
    return refuse();
}

ga_status ga_clfft_bake(ga_queue *queue, const ga_clfft_rows *rows, ga_clfft **baked,
                        int64_t *scratch_bytes)
{
    (void)queue, (void)rows;
    *baked = NULL;
    *scratch_bytes = 0;
    return refuse();
}

void ga_clfft_free(ga_clfft *baked)
{
    (void)baked;
}

ga_status ga_clfft_enqueue(ga_queue *queue, const ga_clfft *baked, ga_buffer *out, ga_buffer *in,
                           ga_buffer *scratch)
{
    (void)queue, (void)baked, (void)out, (void)in, (void)scratch;
    return refuse();
}
