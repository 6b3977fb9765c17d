library_sources += files(
  'command.c',
  'context.c',
  'device.c',
  'driver.c',
  'emulator.c',
  'filter.c',
  'pinned.c',
  'pool.c',
  'queue.c',
  'staging.c',
  'transfer.c',
  'wait.c',
)
