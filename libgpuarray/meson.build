library_sources = [embedded_kernels]
library_dependencies = [opencl, threads, libdl, libm]
library_args = ['-DGA_VERSION="@0@"'.format(meson.project_version())]

# Only these let the loops of the host reference be vectorised. None changes what arithmetic gives.
library_args += cc.get_supported_arguments('-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math')

# The layers, lowest first: each includes only those before it.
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

private_includes = include_directories('.', '..')

libgpuarray = both_libraries('gpuarray-1', library_sources,
  c_args: strict_args + library_args,
  dependencies: library_dependencies,
  include_directories: [public_includes, private_includes],
  gnu_symbol_visibility: 'hidden',
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'), # hides a built-in clFFT
  version: meson.project_version(),
  install: true,
)

gpuarray = declare_dependency(
  link_with: libgpuarray.get_shared_lib(),
  include_directories: public_includes,
)

# For the tests, which reach hidden symbols through the static library.
gpuarray_internals = declare_dependency(
  link_with: libgpuarray.get_static_lib(),
  dependencies: library_dependencies,
  include_directories: [public_includes, private_includes],
)

# A library of its own, so that the core does not link MPI.
subdir('mpi')
