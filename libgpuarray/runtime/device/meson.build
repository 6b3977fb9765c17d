library_sources += files(
  'device.c',
  'driver.c',
  'emulator.c',
  'filter.c',
  'knobs.c',
  'partition.c',
  'properties.c',
  'tested.c',
  'tuned.c',
)
