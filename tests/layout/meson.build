test_sources += files(
  'dtype.c',
  'overlap.c',
  'rearrange.c',
  'reshape.c',
  'samples.c',
  'shape.c',
  'slice.c',
)
