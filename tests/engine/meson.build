test_sources += files(
  'binding.c',
  'chains.c',
  clfft.found() ? 'clfft.c' : 'clfft_absent.c',
  'dropped_lanes.c',
  'fft_lengths.c',
  'fft_plans.c',
  'float_sums.c',
  'guard.c',
  'label.c',
  'long_recipes.c',
  'paper.c',
  'planner.c',
  'position.c',
  'repeated_calls.c',
  'small_groups.c',
  'temporaries.c',
  'verify.c',
)

# For repeated_calls.c, which counts them.
test_link_args += ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc']

executable('gpuarray-emulated', 'emulated.c', dependencies: fourier_oracles)
