test_sources += files(
  'helpers.c',
  'trial.c',
  'typing.c',
)
