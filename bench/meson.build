if get_option('bench').disabled()
  subdir_done()
endif

# The library is linked statically, so that a benchmark can be copied to another machine.
bench_dependencies = declare_dependency(
  link_with: libgpuarray.get_static_lib(),
  dependencies: library_dependencies,
  include_directories: public_includes,
)

# Everything but the contender that is timed.
bench_harness = declare_dependency(
  link_whole: static_library('bench-harness',
    'bare.c', 'buffers.c', 'case.c', 'catalogue.c', 'data.c', 'expected.c', 'failure.c',
    'filter_references.c', 'filters.c', 'lengths.c', 'main.c', 'measure.c', 'primitives.c',
    'programs.c', 'references.c', 'report.c', 'rig.c', 'spectra.c',
    c_args: strict_args,
    dependencies: [opencl],
    include_directories: public_includes,
  ),
  dependencies: bench_dependencies,
  include_directories: '.',
)

executable('gpuarray-bench', 'gpuarray.c', c_args: strict_args, dependencies: bench_harness)

bench_peers = {
  'fftw': {
    'needs': [
      dependency('fftw3', required: false),
      dependency('fftw3f', required: false),
      cc.find_library('fftw3_threads', required: false),
      cc.find_library('fftw3f_threads', required: false),
    ],
    'args': ['-O3'], # vectorises the pipelines' loops
  },
  # Its kernels are loaded at run time: see peers/cufftdx.py.
  'cufftdx': {'needs': [], 'args': []},
  'clblast': {'needs': [dependency('clblast', required: false)], 'args': []},
  'clfft': {'needs': [dependency('clFFT', required: false)], 'args': []},
  # VkFFT's header only writes kernels, and is slow to optimise or to instrument.
  'vkfft': {
    'needs': [cc.has_header('vkFFT.h') ? opencl : dependency('', required: false)],
    'args': ['-O0'] + (get_option('b_sanitize') == 'none' ? [] : ['-fno-sanitize=all']),
  },
}

foreach name, peer : bench_peers
  found = true
  foreach need : peer['needs']
    found = found and need.found()
  endforeach
  if found
    executable('gpuarray-bench-' + name, 'peers' / name + '.c',
      c_args: strict_args + peer['args'],
      dependencies: [bench_harness] + peer['needs'],
    )
  endif
endforeach

# FFTW's MPI library works only with the MPI that it was built on.
if has_mpi
  fftw_mpi = [
    cc.find_library('fftw3f_mpi', has_headers: 'fftw3-mpi.h', required: false,
      header_dependencies: mpi_implementations[0]['mpi'],
    ),
    dependency('fftw3f', required: false),
  ]
  bench_mpi = {'gpuarray-bench-mpi': ['mpi/fftw_absent.c', []]}
  if fftw_mpi[0].found() and fftw_mpi[1].found()
    bench_mpi += {'gpuarray-bench-mpi-fftw': ['mpi/fftw.c', fftw_mpi]}
  endif
  foreach name, peer : bench_mpi
    executable(name, 'mpi/main.c', 'mpi/gpuarray.c', 'mpi/signal.c', peer[0],
      c_args: strict_args,
      dependencies: [gpuarray_mpi_static] + peer[1],
    )
  endforeach
endif
