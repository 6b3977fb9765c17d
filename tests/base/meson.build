test_sources += files(
  'text.c',
)
