library_sources += files(
  'draft.c',
  'emit.c',
  'host_arithmetic.c',
  'host_math.c',
  'host_random.c',
  'node.c',
  'op.c',
  'typing.c',
  'user_op.c',
)
