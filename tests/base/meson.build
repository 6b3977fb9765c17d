test_sources += files(
  'cache.c',
  'hash.c',
  'options.c',
  'text.c',
)
