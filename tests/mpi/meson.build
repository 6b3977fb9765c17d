if not has_mpi
  subdir_done()
endif

test_sources += mpi_geometry + files('distribution.c', 'reshape_plan.c')

# Plain programs, which test_mpi.py runs under each implementation's mpiexec.
rank_sources = files(
  'ranks/failures.c',
  'ranks/field.c',
  'ranks/files.c',
  'ranks/halos.c',
  'ranks/large.c',
  'ranks/main.c',
  'ranks/memory.c',
  'ranks/moves.c',
  'ranks/reductions.c',
  'ranks/transforms.c',
)
foreach built : mpi_libraries
  executable('gpuarray-tests-on-' + built['name'], rank_sources,
    dependencies: [built['library'], libm],
  )
endforeach

# The same in one file, to be copied to another machine.
executable('gpuarray-mpi-tests', rank_sources,
  build_by_default: false,
  dependencies: gpuarray_mpi_static,
)

shared_module('builds-in-turn', 'builds_in_turn.c', dependencies: [opencl, libdl])
