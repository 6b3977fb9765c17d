test_sources += files(
  'arguments.c',
  'cache.c',
  'description.c',
  'launch.c',
  'parameters.c',
  'program.c',
  'samples.c',
  'signature.c',
  'spirv.c',
)
