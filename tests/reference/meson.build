test_sources += files(
  'dft.c',
  'estimates.c',
  'pieces.c',
  'interpreter.c',
)
