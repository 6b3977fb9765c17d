library_sources += files(
  'bounce_copy.c',
  'bypass.c',
  'host_buffer.c',
  'pinned.c',
  'pool.c',
  'staging.c',
)
