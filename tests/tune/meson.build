test_sources += files(
  'answers.c',
  'duel.c',
  'fixture.c',
  'host.c',
  'nvml.c',
  'results.c',
  'search.c',
  'store.c',
  'tune.c',
  'watch.c',
)

nvml_stand_in = shared_library('nvidia-ml', 'nvml_stand_in.c', soversion: '1')
test_args += '-DNVML_STAND_IN="@0@"'.format(nvml_stand_in.full_path())
