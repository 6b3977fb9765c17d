test_sources += files(
  'cache.c',
  'hash.c',
  'text.c',
)
