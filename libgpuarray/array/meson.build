library_sources += files(
  'operand.c',
)
