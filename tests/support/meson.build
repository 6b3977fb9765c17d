# Nothing refers to this file, so it could not come from an archive.
test_sources += files('environment.c')

test_support = static_library('support',
  files('failures.c', 'files.c', 'kernels.c', 'locale.c', 'queues.c', 'random.c', 'small_stack.c'),
  dependencies: test_dependencies,
  include_directories: test_includes,
)

# For plain programs too, so without Criterion.
fourier_oracles = declare_dependency(
  link_with: static_library('fourier', 'fourier.c', 'fourier_pair.c',
    dependencies: [gpuarray_internals, fftw_long],
    include_directories: test_includes,
  ),
  dependencies: [gpuarray_internals, fftw_long],
  include_directories: test_includes,
)
test_dependencies += fourier_oracles
