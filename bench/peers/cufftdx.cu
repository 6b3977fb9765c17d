/* The convolution and some row programs, each fused by hand into one kernel on NVIDIA's cuFFTDx.
 *
 * A row stays in the registers of LENGTH / POINTS threads from its load to its store. A thread's
 * point i is element threadIdx.x + i * THREADS, and threadIdx.y picks the row within the block.
 * cufftdx.py builds this file, and defines ARCHITECTURE: 900 for sm_90. */
#include <cufftdx.hpp>

#include "fused.h"

namespace
{

constexpr int WARP = 32;

/* As in programs.c. */
constexpr int SPLIT_STEPS = 4, CHANNEL_TAPS = 8;
constexpr float NONLINEARITY = 0.1f;

__device__ float2 operator*(float2 a, float2 b)
{
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

__device__ float2 operator*(float2 a, float b)
{
    return {a.x * b, a.y * b};
}

__device__ float abs2(float2 a)
{
    return a.x * a.x + a.y * a.y;
}

struct peak {
    float power;
    int bin;
};

__device__ peak higher(peak a, peak b)
{
    return b.power > a.power || (b.power == a.power && b.bin < a.bin) ? b : a;
}

/* A thread's share of a row, in a block that has ROWS of them. */
template <int LENGTH, int POINTS, int ROWS> struct row {
    template <cufftdx::fft_direction DIRECTION>
    using transform =
        decltype(cufftdx::Block() + cufftdx::Size<LENGTH>() + cufftdx::Precision<float>() +
                 cufftdx::Type<cufftdx::fft_type::c2c>() + cufftdx::Direction<DIRECTION>() +
                 cufftdx::ElementsPerThread<POINTS>() + cufftdx::FFTsPerBlock<ROWS>() +
                 cufftdx::SM<ARCHITECTURE>());
    using forward = transform<cufftdx::fft_direction::forward>;
    using inverse = transform<cufftdx::fft_direction::inverse>;
    using value = typename forward::value_type;

    static constexpr int length = LENGTH, rows = ROWS, threads = length / POINTS;
    static_assert(forward::stride == threads && forward::storage_size == POINTS);
    static_assert(forward::shared_memory_size >= inverse::shared_memory_size);
    static_assert(forward::shared_memory_size <= 48 << 10, "more needs a function attribute");
    static_assert(threads % WARP == 0);

    value points[POINTS];
    int64_t index;
    bool exists; /* a row past the last repeats it, to meet the barriers, and stores nothing */

    /* Calls visit(point, element) for each of the thread's points. */
    template <class Visit> __device__ void each(Visit visit)
    {
#pragma unroll
        for (int i = 0; i < POINTS; i++) {
            float2 point = {points[i].x, points[i].y};
            visit(point, int(threadIdx.x) + i * threads);
            points[i] = value(point.x, point.y);
        }
    }

    __device__ void load(const float2 *x)
    {
        each([&](float2 &point, int k) { point = x[index * LENGTH + k]; });
    }

    __device__ void store(float2 *z)
    {
        if (exists)
            each([&](float2 &point, int k) { z[index * LENGTH + k] = point; });
    }

    /* A barrier must part two transforms, which use the same shared memory. */
    template <class Transform> __device__ void run()
    {
        extern __shared__ float4 exchange[];
        Transform().execute(points, reinterpret_cast<value *>(exchange));
    }

    __device__ void fft()
    {
        run<forward>();
    }

    __device__ void filter(const float2 *response)
    {
        run<forward>();
        each([&](float2 &point, int k) { point = point * response[k] * (1.0f / LENGTH); });
        __syncthreads();
        run<inverse>();
    }

    /* Gives every thread the `combine` of all the row's values. Once in a kernel. */
    template <class T, class Shuffle, class Combine>
    __device__ T reduce(T mine, Shuffle shuffle, Combine combine)
    {
#pragma unroll
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            mine = combine(mine, shuffle(mine, distance));
        if constexpr (threads > WARP) {
            __shared__ T partial[ROWS][threads / WARP];
            if (threadIdx.x % WARP == 0)
                partial[threadIdx.y][threadIdx.x / WARP] = mine;
            __syncthreads();
#pragma unroll
            for (int warp = 0; warp < threads / WARP; warp++)
                mine = combine(mine, partial[threadIdx.y][warp]);
        }
        return mine;
    }
};

template <class T> __device__ T from_lane(T mine, int distance)
{
    return __shfl_xor_sync(~0u, mine, distance);
}

/* ---- The programs ---- */

struct convolve {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *y, void *z)
    {
        r.load(x);
        r.filter(static_cast<const float2 *>(y));
        r.store(static_cast<float2 *>(z));
    }
};

struct normalised_spectrum {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *, void *z)
    {
        r.load(x);
        r.fft();
        float most = 0;
        r.each([&](float2 &point, int) { most = fmaxf(most, abs2(point)); });
        const float scale = rsqrtf(r.reduce(
            most, [](float a, int distance) { return from_lane(a, distance); },
            [](float a, float b) { return fmaxf(a, b); }));
        r.each([&](float2 &point, int) { point = point * scale; });
        r.store(static_cast<float2 *>(z));
    }
};

struct peak_bin {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *, void *z)
    {
        r.load(x);
        r.fft();
        peak best = {-1, 0};
        r.each([&](float2 &point, int k) {
            if (abs2(point) > best.power)
                best = {abs2(point), k};
        });
        best = r.reduce(
            best,
            [](peak a, int distance) {
                return peak{from_lane(a.power, distance), from_lane(a.bin, distance)};
            },
            [](peak a, peak b) { return higher(a, b); });
        if (r.exists && threadIdx.x == 0)
            static_cast<int64_t *>(z)[r.index] = best.bin;
    }
};

struct waterfall {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *y, void *z)
    {
        r.load(x);
        r.each([&](float2 &point, int k) { point = point * static_cast<const float *>(y)[k]; });
        r.fft();
        float *levels = static_cast<float *>(z) + r.index * Row::length;
        if (r.exists)
            r.each([&](float2 &point, int k) {
                levels[(k + Row::length / 2) % Row::length] = 10 * log10f(abs2(point));
            });
    }
};

struct split_steps {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *y, void *z)
    {
        r.load(x);
#pragma unroll 1
        for (int step = 0; step < SPLIT_STEPS; step++) {
            r.filter(static_cast<const float2 *>(y));
            r.each([](float2 &point, int) {
                float2 turn;
                sincosf(NONLINEARITY * abs2(point), &turn.y, &turn.x);
                point = point * turn;
            });
            __syncthreads();
        }
        r.store(static_cast<float2 *>(z));
    }
};

struct channelizer {
    template <class Row> __device__ static void run(Row &r, const float2 *x, const void *y, void *z)
    {
        const float2 *first = x + r.index * Row::length;
        r.each([&](float2 &point, int k) {
            point = {0, 0};
#pragma unroll
            for (int tap = 0; tap < CHANNEL_TAPS; tap++) {
                const int at = tap * Row::length + k;
                const float2 term = first[at] * static_cast<const float *>(y)[at];
                point = {point.x + term.x, point.y + term.y};
            }
        });
        r.fft();
        r.store(static_cast<float2 *>(z));
    }
};

/* ---- Launching ---- */

template <class Program, class Row>
__global__ void __launch_bounds__(Row::threads *Row::rows)
    kernel(const float2 *__restrict__ x, const void *__restrict__ y, void *__restrict__ z,
           int64_t rows)
{
    const int64_t index = int64_t(blockIdx.x) * Row::rows + threadIdx.y;
    Row r;
    r.exists = Row::rows == 1 || index < rows;
    r.index = r.exists ? index : rows - 1;
    Program::run(r, x, y, z);
}

template <class Program, class Row> int launch(const void *x, const void *y, void *z, int64_t rows)
{
    const dim3 grid(unsigned((rows + Row::rows - 1) / Row::rows)), block(Row::threads, Row::rows);
    kernel<Program, Row><<<grid, block, Row::forward::shared_memory_size>>>(
        static_cast<const float2 *>(x), y, z, rows);
    return cudaGetLastError();
}

/* With 8, 16 and 32 points a thread, in blocks of at least 128 threads. */
template <int LENGTH, int POINTS>
using geometry = row<LENGTH, POINTS, (128 * POINTS + LENGTH - 1) / LENGTH>;

#define GEOMETRY(work, Program, LENGTH, POINTS)                 \
    fused_kernel                                                \
    {                                                           \
        work, LENGTH, launch<Program, geometry<LENGTH, POINTS>> \
    }
#define GEOMETRIES(...) \
    GEOMETRY(__VA_ARGS__, 8), GEOMETRY(__VA_ARGS__, 16), GEOMETRY(__VA_ARGS__, 32)

const fused_kernel kernels[] = {
    GEOMETRIES("convolve", convolve, 1024),
    GEOMETRIES("convolve", convolve, 4096),
    GEOMETRIES("normalised-spectrum", normalised_spectrum, 2048),
    GEOMETRIES("peak-bin", peak_bin, 1024),
    GEOMETRIES("waterfall", waterfall, 2048),
    GEOMETRIES("split-steps", split_steps, 2048),
    GEOMETRIES("channelizer", channelizer, 1024),
    {},
};

} // namespace

extern "C" const fused_library fused_cufftdx = {
    kernels,
    [](void **memory, size_t bytes) -> int { return cudaMalloc(memory, bytes); },
    [](void *memory) -> int { return cudaFree(memory); },
    [](void *to, const void *from, size_t bytes) -> int {
        return cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
    },
    [](void *memory, int byte, size_t bytes) -> int { return cudaMemset(memory, byte, bytes); },
    []() -> int { return cudaDeviceSynchronize(); },
};
