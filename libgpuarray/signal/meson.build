library_sources += files(
  'common.c',
  'convolve.c',
  'convolve_floats.c',
  'convolve_integers.c',
  'filter.c',
  'framing.c',
  'frequency.c',
  'istft.c',
  'sections.c',
  'stft.c',
  'stream.c',
  'window.c',
)
