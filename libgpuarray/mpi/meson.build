# Every implementation that is found. The library is built on the first, and tested on each.
mpi_implementations = []
if not get_option('mpi').disabled()
  foreach package : get_option('mpi_packages')
    mpi = dependency(package, method: 'pkg-config', include_type: 'system', required: false)
    if mpi.found()
      mpi_implementations += {'name': package, 'mpi': mpi}
    endif
  endforeach
endif
if mpi_implementations.length() == 0
  mpi = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
  if mpi.found()
    mpi_implementations += {'name': 'mpi', 'mpi': mpi}
  endif
endif
has_mpi = mpi_implementations.length() > 0
if not has_mpi
  subdir_done()
endif

mpi_geometry = files('distribution.c', 'reshape_plan.c')
mpi_sources = mpi_geometry + files(
  'allreduce.c',
  'channel.c',
  'collective.c',
  'device.c',
  'exchange.c',
  'fft.c',
  'file.c',
  'halo.c',
  'npy.c',
  'operand.c',
  'redistribute.c',
  'reduce.c',
  'request.c',
  'reshape_run.c',
  'split.c',
  'team.c',
)

# The core exports none of its helpers, so those that hold no state are compiled in again.
mpi_helpers = static_library('helpers',
  '../base/files.c',
  '../base/hash.c',
  '../base/memory.c',
  '../base/options.c',
  '../base/permissions.c',
  '../base/replacement.c',
  '../io/npy_header.c',
  '../io/npy_source.c',
  layout_sources,
  c_args: strict_args + library_args,
  include_directories: [public_includes, private_includes],
  gnu_symbol_visibility: 'hidden',
)

mpi_libraries = []
foreach implementation : mpi_implementations
  mpi = implementation['mpi']
  is_first = mpi_libraries.length() == 0
  name = is_first ? 'gpuarray-mpi-1' : 'gpuarray-on-' + implementation['name']
  library = shared_library(name, mpi_sources, 'failure.c',
    link_with: mpi_helpers,
    c_args: strict_args,
    dependencies: [gpuarray, mpi, opencl, libm],
    include_directories: private_includes,
    implicit_include_directories: false,
    gnu_symbol_visibility: 'hidden',
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    build_by_default: is_first,
    version: meson.project_version(),
    install: is_first,
    install_rpath: '$ORIGIN',
  )
  mpi_libraries += {
    'name': implementation['name'],
    'library': declare_dependency(link_with: library, dependencies: [gpuarray, mpi]),
  }
  if is_first
    libgpuarray_mpi = library
    gpuarray_mpi = mpi_libraries[0]['library']

    # For programs that are to be copied to another machine: both libraries, statically.
    gpuarray_mpi_static = declare_dependency(
      link_with: static_library(name,
        objects: library.extract_objects(mpi_sources),
        build_by_default: false,
      ),
      dependencies: [gpuarray_internals, mpi],
    )
  endif
endforeach
