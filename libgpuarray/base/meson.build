library_sources += files(
  'arena.c',
  'cache.c',
  'error.c',
  'hash.c',
  'memory.c',
  'options.c',
  'text.c',
)
