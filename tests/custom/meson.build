test_sources += files(
  'arguments.c',
  'description.c',
  'launch.c',
  'parameters.c',
  'program.c',
  'samples.c',
  'signature.c',
  'spirv.c',
)
