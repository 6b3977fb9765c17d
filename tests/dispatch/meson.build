test_sources += files(
  'disk_cache.c',
  'launch.c',
  'programs.c',
)
