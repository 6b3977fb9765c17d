test_sources += files(
  'dft.c',
  'interpreter.c',
)
