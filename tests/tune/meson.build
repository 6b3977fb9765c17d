test_sources += files(
  'ab_test.c',
  'answers.c',
  'fixture.c',
  'host.c',
  'nvml.c',
  'observer_set.c',
  'results.c',
  'search.c',
  'store.c',
  'tune.c',
)

nvml_stand_in = shared_library('nvidia-ml', 'nvml_stand_in.c', soversion: '1')
test_args += '-DNVML_STAND_IN="@0@"'.format(nvml_stand_in.full_path())
