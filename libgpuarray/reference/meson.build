library_sources += files(
  'bound.c',
  'bound_line.c',
  'bound_map.c',
  'dft.c',
  'fft.c',
  'interpreter.c',
  'map.c',
  'reduce.c',
  'verdict.c',
)
