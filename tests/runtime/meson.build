test_sources += files(
  'emulator.c',
  'filter.c',
  'ordering.c',
  'pool.c',
  'profile.c',
  'queue.c',
  'transfer.c',
)
