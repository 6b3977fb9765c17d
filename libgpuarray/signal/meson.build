library_sources += files(
  'common.c',
  'convolve.c',
  'convolve_floats.c',
  'convolve_integers.c',
  'framing.c',
  'frequency.c',
  'istft.c',
  'stft.c',
  'window.c',
)
