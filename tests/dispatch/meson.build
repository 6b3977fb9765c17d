test_sources += files(
  'disk_cache.c',
  'large_stack.c',
  'launch.c',
  'log.c',
  'programs.c',
  'record.c',
)
