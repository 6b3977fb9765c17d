test_sources += files(
  'address_map.c',
  'cache.c',
  'error.c',
  'hash.c',
  'hush.c',
  'options.c',
  'setting.c',
  'text.c',
)
