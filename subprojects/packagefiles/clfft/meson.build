# clFFT's library alone, as a static one that goes inside whatever links it.
project('clfft', 'c', 'cpp', version: '2.12.2', license: 'Apache-2.0', meson_version: '>= 0.61')

cpp = meson.get_compiler('cpp')
version = meson.project_version().split('.')
configure_file(
  input: 'src/include/clFFT.version.h.in',
  output: 'clFFT.version.h',
  format: 'cmake@',
  configuration: {
    'CLFFT_VERSION_MAJOR': version[0],
    'CLFFT_VERSION_MINOR': version[1],
    'CLFFT_VERSION_PATCH': version[2],
    'CLFFT_STATIC': true,
  },
)

includes = include_directories('.', 'src/include', is_system: true)
needs = [
  dependency('OpenCL'),
  dependency('threads'),
  cpp.find_library('dl', required: false),
  cpp.find_library('stdc++', required: false), # for a program that is linked as C
]

# Two lines write a number through the address of a temporary, which compilers now refuse.
transpose = configure_file(
  input: 'src/library/generator.transpose.cpp',
  output: 'generator.transpose.cpp',
  command: [
    'sed', '/&(std::ostringstream() <</ { s/static_cast.*<< /std::to_string(/; s/)->str()//; }',
    '@INPUT@',
  ],
  capture: true,
)

clfft = static_library('clFFT',
  'src/library/accessors.cpp',
  'src/library/action.transpose.cpp',
  'src/library/enqueue.cpp',
  'src/library/fft_binary_lookup.cpp',
  'src/library/generator.copy.cpp',
  'src/library/generator.stockham.cpp',
  'src/library/generator.transpose.gcn.cpp',
  'src/library/lifetime.cpp',
  'src/library/md5sum.c',
  'src/library/plan.cpp',
  'src/library/repo.cpp',
  'src/library/transform.cpp',
  transpose,
  cpp_args: ['-DCL_TARGET_OPENCL_VERSION=120', '-w'],
  dependencies: needs,
  include_directories: [includes, 'src/library'],
  override_options: ['cpp_std=c++11', 'werror=false'],
  pic: true,
)

clfft_dep = declare_dependency(link_with: clfft, dependencies: needs, include_directories: includes)
