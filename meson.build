project('gpuarray', 'c',
  version: '1.1.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

version = meson.project_version().split('.')
version_header = import('fs').read('include/gpuarray/version.h')
foreach part, number : {'MAJOR': version[0], 'MINOR': version[1], 'PATCH': version[2]}
  line = '#define GA_VERSION_@0@ @1@\n'.format(part, number)
  assert(version_header.contains(line), 'include/gpuarray/version.h must say ' + line)
endforeach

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
subdir('package')

# A project that takes this one in gets these only by asking.
foreach part : ['examples', 'bench', 'tests']
  if not meson.is_subproject() or get_option(part).enabled()
    subdir(part)
  endif
endforeach
