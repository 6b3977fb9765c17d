test_sources += files(
  'filter.c',
  'ordering.c',
  'pool.c',
  'queue.c',
  'transfer.c',
)
