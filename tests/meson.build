subdir('fuzz')

criterion = dependency('criterion', required: get_option('tests'))
fftw = dependency('fftw3', required: get_option('tests'))
fftw_long = dependency('fftw3l', required: get_option('tests'))
if not (criterion.found() and fftw.found() and fftw_long.found())
  subdir_done()
endif

test_dependencies = [gpuarray_internals, criterion, fftw, fftw_long]
test_includes = include_directories('.')
test_args = ['-DTEST_KERNEL_CACHE="@0@"'.format(meson.current_build_dir() / 'kernel-cache')]
test_sources = []
test_link_args = []

subdir('support')
subdir('base')
subdir('layout')
subdir('runtime')
subdir('dispatch')
subdir('recipe')
subdir('reference')
subdir('engine')
subdir('array')
subdir('custom')
subdir('signal')
subdir('io')
subdir('tune')
subdir('mpi')
subdir('tools')
subdir('large')
subdir('package')
subdir('faults')
subdir('leaks')

# `gpuarray-tests --filter 'pool/*'` runs one suite.
gpuarray_tests = executable('gpuarray-tests', test_sources,
  c_args: test_args,
  dependencies: [test_dependencies, quirks],
  include_directories: test_includes,
  link_args: test_link_args,
  link_with: test_support,
)
test('gpuarray', gpuarray_tests, timeout: 1800)

# Each test holds about 4 GiB on the device, so run them one at a time.
executable('gpuarray-large-tests', 'large/large.c', 'support/environment.c',
  build_by_default: false,
  c_args: test_args,
  dependencies: test_dependencies,
  include_directories: test_includes,
  link_with: test_support,
)
