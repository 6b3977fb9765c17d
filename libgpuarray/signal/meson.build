library_sources += files(
  'common.c',
  'convolve.c',
  'convolve_floats.c',
  'convolve_integers.c',
  'cosine.c',
  'fourier.c',
  'framing.c',
  'frequency.c',
  'istft.c',
  'roots.c',
  'stft.c',
  'window.c',
)
