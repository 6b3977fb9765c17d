test_sources += files(
  'overlap.c',
  'rearrange.c',
  'reshape.c',
  'samples.c',
  'shape.c',
  'slice.c',
)
