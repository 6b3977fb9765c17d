library_sources += files(
  'common.c',
  'convolve.c',
  'framing.c',
  'frequency.c',
  'istft.c',
  'stft.c',
  'window.c',
)
