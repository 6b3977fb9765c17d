test_sources += files(
  'box.c',
  'dtype.c',
  'overlap.c',
  'rearrange.c',
  'reshape.c',
  'samples.c',
  'shape.c',
  'slice.c',
)
