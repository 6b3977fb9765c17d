test_sources += files(
  'duel.c',
)
