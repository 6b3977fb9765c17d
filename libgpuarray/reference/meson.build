library_sources += files(
  'dft.c',
  'fft.c',
  'interpreter.c',
  'map.c',
  'reduce.c',
  'verdict.c',
)
