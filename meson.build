project('gpuarray', 'c',
  version: '0.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-Werror=implicit-function-declaration',
  '-D_POSIX_C_SOURCE=200809L',
  '-D_DEFAULT_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  language: 'c',
)

# Everything but the tests is held to these.
strict_args = cc.get_supported_arguments(
  '-Wconversion', '-Wshadow', '-Wmissing-prototypes', '-Wvla',
)

opencl = dependency('OpenCL')
threads = dependency('threads')
libdl = cc.find_library('dl', required: false)
libm = cc.find_library('m', required: false)

public_includes = include_directories('include')

subdir('kernels')
subdir('libgpuarray')
subdir('tools/gpuarray')
subdir('examples')
subdir('bench')
subdir('tests')
