library_sources += files(
  'dtype.c',
  'value.c',
)
