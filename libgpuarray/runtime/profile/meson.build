library_sources += files(
  'profile.c',
  'profiler.c',
  'table.c',
  'trace.c',
)
