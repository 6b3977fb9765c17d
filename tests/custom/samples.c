#include "custom/samples.h"

const char sample_source[] =
    "#define I get_global_id(0)\n"
    "typedef struct { int add, times; } rule;\n"
    "kernel void add(global float *c, global const float *a, global const float *b);\n"
    "kernel void add(global float *c, global const float *a, global const float *b)\n"
    "{ c[I] = a[I] + b[I]; }\n"
    "__kernel void axpy(__global float *const restrict y, float a, __constant float *x)\n"
    "{ y[I] += a * x[I]; }\n"
    "kernel void row_sums(global float *sums, strided(2) global const float *m)\n"
    "{\n"
    "    sums[I] = 0;\n"
    "    for (long j = 0; j < m_shape[1]; j++)\n"
    "        sums[I] += m[(long)I * m_strides[0] + j * m_strides[1]];\n"
    "}\n"
    "kernel void numbers(global long *out, char c, unsigned short s, ulong u, b8 b, c64 z)\n"
    "{ out[0] = c; out[1] = s; out[2] = u >> 60; out[3] = b; out[4] = z.real - z.imag; }\n"
    "kernel void shift(global float4 *v, float4 by) { v[I] += by; }\n"
    "kernel void apply(global rule *rules, rule r) { rules[I].add += r.add * r.times; }\n"
    "kernel void reverse(global int *x, local int *tile)\n"
    "{\n"
    "    tile[get_local_id(0)] = x[I];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[I] = tile[get_local_size(0) - 1 - get_local_id(0)];\n"
    "}\n"
    "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs(global int *x)\n"
    "{ x[I] = get_local_size(0); }\n";

static ga_kernel *kept[32];
static int kept_count;

ga_kernel *keep_kernel(ga_kernel *k)
{
    cr_assert_not_null(k, "%s", ga_last_error());
    cr_assert_lt(kept_count, GA_LENGTH(kept));
    return kept[kept_count++] = k;
}

ga_kernel *sample(const char *name)
{
    return described(.name = name, .source = sample_source);
}

void close_kernel_fixture(void)
{
    while (kept_count > 0)
        ga_kernel_free(kept[--kept_count]);
    close_fixture();
}
