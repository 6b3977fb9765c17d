library_sources += files(
  'device.c',
  'driver.c',
  'emulator.c',
  'filter.c',
  'knobs.c',
  'partition.c',
  'tested.c',
  'traits.c',
  'tuned.c',
)
