library_sources += files(
  'address_map.c',
  'arena.c',
  'cache.c',
  'cache_folder.c',
  'error.c',
  'handler.c',
  'hash.c',
  'json.c',
  'memory.c',
  'options.c',
  'text.c',
  'version.c',
)
