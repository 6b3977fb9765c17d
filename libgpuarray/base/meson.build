library_sources += files(
  'arena.c',
  'error.c',
  'memory.c',
  'text.c',
)
