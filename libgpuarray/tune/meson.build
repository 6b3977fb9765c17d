library_sources += files(
  'device.c',
  'duel.c',
  'probes.c',
)
