#include "runtime/device/knobs.h"

enum { SETTING_BITS = 2 };
_Static_assert(GA_MAX_SETTINGS == 1 << SETTING_BITS && GA_KNOBS <= 64 / SETTING_BITS,
               "a ga_tuning holds every knob");

/* The defaults were measured on an NVIDIA H100, and on PoCL with AVX2. */
const ga_knob ga_knobs[GA_KNOBS] = {
    [GA_KNOB_GPU_MAP_GROUP] = {"gpu.map.group", GA_STYLE_GPU, GA_FAMILY_MAP, {256, 64, 128, 512}},
    [GA_KNOB_GPU_MAP_ACCESSES] = {"gpu.map.accesses", GA_STYLE_GPU, GA_FAMILY_MAP, {1, 2, 4}},
    [GA_KNOB_GPU_MAP_LINES] = {"gpu.map.lines", GA_STYLE_GPU, GA_FAMILY_MAP, {4, 2, 8}},
    [GA_KNOB_GPU_TILE_BYTES] = {"gpu.tile.bytes",
                                GA_STYLE_GPU,
                                GA_FAMILY_TILE,
                                {16384, 4096, 8192, 32768}},
    [GA_KNOB_GPU_TILE_ITEMS] = {"gpu.tile.items", GA_STYLE_GPU, GA_FAMILY_TILE, {8, 4, 16}},
    [GA_KNOB_GPU_REDUCE_BYTES] = {"gpu.reduce.bytes",
                                  GA_STYLE_GPU,
                                  GA_FAMILY_REDUCE,
                                  {64, 32, 128}},
    [GA_KNOB_GPU_REDUCE_GROUPS] = {"gpu.reduce.groups",
                                   GA_STYLE_GPU,
                                   GA_FAMILY_REDUCE,
                                   {16, 4, 8, 64}},
    [GA_KNOB_GPU_FFT_RADIX] = {"gpu.fft.radix", GA_STYLE_GPU, GA_FAMILY_FFT, {32, 8, 16}},
    [GA_KNOB_GPU_FFT_GROUP] = {"gpu.fft.group", GA_STYLE_GPU, GA_FAMILY_FFT, {128, 64, 256}},
    [GA_KNOB_CPU_MAP_RUN] = {"cpu.map.run", GA_STYLE_CPU, GA_FAMILY_MAP, {512, 128, 2048}},
    [GA_KNOB_CPU_TILE_SIDE] = {"cpu.tile.side", GA_STYLE_CPU, GA_FAMILY_TILE, {128, 32, 64, 256}},
    [GA_KNOB_CPU_REDUCE_RUN] = {"cpu.reduce.run", GA_STYLE_CPU, GA_FAMILY_REDUCE, {128, 64, 256}},
    [GA_KNOB_CPU_FFT_RADIX] = {"cpu.fft.radix", GA_STYLE_CPU, GA_FAMILY_FFT, {8, 4, 16}},
    [GA_KNOB_CPU_FFT_BUNDLES] = {"cpu.fft.bundles", GA_STYLE_CPU, GA_FAMILY_FFT, {4, 2, 8}},
};

int ga_knob_settings(ga_knob_id id)
{
    int count = 1;
    while (count < GA_MAX_SETTINGS && ga_knobs[id].values[count])
        count++;
    return count;
}

int ga_knob_value(ga_tuning tuning, ga_knob_id id)
{
    return ga_knobs[id].values[(tuning >> id * SETTING_BITS) % GA_MAX_SETTINGS];
}

ga_tuning ga_knob_turned(ga_tuning tuning, ga_knob_id id, int setting)
{
    const unsigned shift = id * SETTING_BITS;
    return (tuning & ~((ga_tuning)(GA_MAX_SETTINGS - 1) << shift)) | (ga_tuning)setting << shift;
}
