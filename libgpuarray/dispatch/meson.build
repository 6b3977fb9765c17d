library_sources += files(
  'build.c',
  'disk_cache.c',
  'dump.c',
  'large_stack.c',
  'launch.c',
  'log.c',
  'programs.c',
  'range.c',
  'record.c',
  'spirv.c',
)
