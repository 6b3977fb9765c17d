test_sources += files(
  'address_map.c',
  'cache.c',
  'hash.c',
  'options.c',
  'text.c',
)
