# Nothing refers to this file, so it could not come from an archive.
test_sources += files('environment.c')

test_support = static_library('support',
  files('failures.c', 'files.c', 'kernels.c', 'queues.c', 'random.c'),
  dependencies: test_dependencies,
  include_directories: test_includes,
)
