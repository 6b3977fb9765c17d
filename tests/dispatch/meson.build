test_sources += files(
  'disk_cache.c',
  'launch.c',
  'log.c',
  'programs.c',
  'record.c',
)
