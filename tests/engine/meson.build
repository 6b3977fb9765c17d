test_sources += files(
  'fft_lengths.c',
  'fft_plans.c',
)
