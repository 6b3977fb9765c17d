layout_sources = files(
  'box.c',
  'dtype.c',
  'layout.c',
  'overlap.c',
  'rearrange.c',
  'reshape.c',
  'shape.c',
  'slice.c',
  'subscript.c',
  'value.c',
)
library_sources += layout_sources
