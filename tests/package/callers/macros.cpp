// Uses each kind of macro that has a C++ form, and prints the results.
#include <cstdio>
#include <vector>

#include <gpuarray/gpuarray.h>

static void show(const char *label, const ga_array *a)
{
    const bool is_complex = ga_dtype_of(a) == GA_C64;
    std::vector<float> values(a ? ga_size(a) * (is_complex ? 2 : 1) : 0);
    ga_read(values.data(), values.size() * sizeof(float), is_complex ? GA_C64 : GA_F32, a);
    std::printf("%s:", label);
    for (const float value : values)
        std::printf(" %g", value);
    std::printf("\n");
}

static void launch(ga_array *y, const ga_array *x)
{
    ga_kernel *axpy = ga_kernel_new(
        GA_KERNEL_DESC(.name = "axpy", .params = "global T *y, global const T *x, T a",
                       .body = "size_t i = get_global_id(0); y[i] += a * x[i] + OFFSET;",
                       .defines = GA_SNIPPETS({"OFFSET", "100"}),
                       .types = GA_ALIASES({"T", GA_F32})));
    ga_launch(axpy, GA_LAUNCH_OPTS(.global = GA_INTS(ga_size(y)), .named = GA_NAMED("a", 10)),
              GA_ARGS(y, x));
    ga_kernel_free(axpy);
}

int main()
{
    std::printf("headers %d.%d.%d, library %s\n", GA_VERSION_MAJOR, GA_VERSION_MINOR,
                GA_VERSION_PATCH, ga_version());

    ga_queue *q = ga_queue_open(nullptr);
    const ga_scope scope = ga_scope_begin();
    const float ramp[] = {0, 1, 2, 3, 4, 5};
    const int rows = 2;
    ga_array *x = ga_from_host(q, GA_F32, GA_SHAPE(rows, 3), ramp);

    ga_array *y = ga_add(GA_NEW, ga_multiply(GA_LAZY, x, 2U), ga_scalar(GA_F32, true));
    show("operands", y);
    show("ranges",
         ga_slice_ranges(y, GA_RANGES({GA_RANGE_SLICE, 0, 2, 1}, {GA_RANGE_SLICE, 1, 3, 1})));
    show("options", ga_reduce(GA_NEW, GA_REDUCE_SUM, y, GA_REDUCE_OPTS(.axes = GA_AXES(1))));
    show("complex", ga_multiply(GA_NEW, ga_slice(y, "0"), std::complex<float>(0, 1)));
    show("formula", ga_eval(GA_NEW, "a, x -> 1 + a * x", GA_ARGS(-2.0, x)));
    launch(y, x);
    show("kernel", y);

    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    return status != GA_OK;
}
