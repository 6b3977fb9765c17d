/* FFT nodes. Every kind is a full forward transform: an inverse conjugates on the way in and out.
 */
#include <complex.h>

#include "base/error.h"
#include "base/memory.h"
#include "recipe/host.h"
#include "reference/dft.h"
#include "reference/elements.h"

/* Completes the spectrum of a real signal from its first half. */
static void mirror(long double complex *row, int64_t n)
{
    row[0] = creall(row[0]);
    for (int64_t k = 1; 2 * k <= n; k++)
        row[n - k] = 2 * k == n ? creall(row[k]) : conjl(row[k]);
}

static void load_row(long double complex *row, const ga_node *node, const ga_host_view *input,
                     int64_t start)
{
    const ga_fft_node *fft = &node->fft;
    const ga_layout *layout = &input->view->layout;
    const ga_dtype dtype = fft->transform == GA_TRANSFORM_REAL_FORWARD
                               ? ga_dtype_part(node->dtype)
                               : ga_dtype_complex(node->dtype);
    for (int64_t j = 0; j < fft->length; j++) {
        if (j >= layout->shape[fft->axis]) {
            row[j] = 0;
            continue;
        }
        const ga_value x = ga_element_as(dtype, input, start + j * layout->strides[fft->axis]);
        row[j] = ga_c99(x.re, ga_transform_is_inverse(fft->transform) ? -x.im : x.im);
    }
    if (fft->transform == GA_TRANSFORM_REAL_INVERSE)
        mirror(row, fft->length);
}

static void store_row(const long double complex *row, const ga_fft_node *fft,
                      const ga_host_result *result, int64_t start)
{
    for (int64_t k = 0; k < result->layout.shape[fft->axis]; k++) {
        const long double complex x =
            (ga_transform_is_inverse(fft->transform) ? conjl(row[k]) : row[k]) * fft->scale;
        ga_set_element(result, start + k * result->layout.strides[fft->axis],
                       fft->transform == GA_TRANSFORM_REAL_INVERSE ? ga_value_real(creall(x))
                                                                   : ga_value_c99(x));
    }
}

ga_status ga_evaluate_fft(const ga_node *node, const ga_host_view *inputs,
                          const ga_host_result *result)
{
    const ga_fft_node *fft = &node->fft;
    ga_dft *dft = NULL;
    GA_TRY(ga_dft_new(fft->length, &dft));
    long double complex *row = ga_allocate((size_t)fft->length, sizeof *row);
    const ga_status status = row ? GA_OK : GA_ERR_MEMORY;

    ga_walk from = ga_walk_along(&inputs->view->layout, ~GA_AXIS_BIT(fft->axis));
    ga_walk to = ga_walk_along(&result->layout, ~GA_AXIS_BIT(fft->axis));
    for (int64_t left = ga_layout_size(&to.layout); row && left > 0; left--) {
        load_row(row, node, inputs, ga_walk_next(&from));
        ga_dft_run(dft, row);
        store_row(row, fft, result, ga_walk_next(&to));
    }
    free(row);
    ga_dft_free(dft);
    return status;
}
