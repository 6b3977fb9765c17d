# How other projects find the libraries: as a Meson subproject, by pkg-config, and by CMake.

is_static = get_option('default_library') == 'static'
meson.override_dependency('gpuarray-1', declare_dependency(
  link_with: is_static ? libgpuarray.get_static_lib() : libgpuarray.get_shared_lib(),
  dependencies: opencl.partial_dependency(compile_args: true, includes: true),
  include_directories: public_includes,
))

header_dir = get_option('includedir') / 'gpuarray-1'
install_subdir('../include/gpuarray',
  install_dir: header_dir,
  exclude_files: has_mpi ? [] : ['mpi.h'],
)

pkgconfig = import('pkgconfig')
pkgconfig.generate(libgpuarray,
  description: 'NumPy-style arrays on any OpenCL device',
  subdirs: 'gpuarray-1',
)

if has_mpi
  # In C++, <mpi.h> would bring in obsolete bindings, which need a library of their own.
  no_bindings = ['-DOMPI_SKIP_MPICXX', '-DMPICH_SKIP_MPICXX']
  meson.override_dependency('gpuarray-mpi-1',
    declare_dependency(compile_args: no_bindings, dependencies: gpuarray_mpi),
  )
  pkgconfig.generate(libgpuarray_mpi,
    description: 'Arrays on OpenCL devices, distributed over MPI ranks',
    extra_cflags: no_bindings,
    libraries: [libgpuarray, mpi_implementations[0]['mpi']],
    subdirs: 'gpuarray-1',
  )
endif

# Meson's own module for these files would need CMake to be installed.
foreach name : ['gpuarray-config.cmake', 'gpuarray-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'major': version[0],
      'pointer_size': cc.sizeof('void *'),
      'library_dir': get_option('prefix') / get_option('libdir'),
      'header_dir': get_option('prefix') / header_dir,
    },
    install_dir: get_option('libdir') / 'cmake' / 'gpuarray',
  )
endforeach
