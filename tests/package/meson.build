# The tests build these against an installed library. Here they only get flags for clang-tidy.
executable('caller-clfft', 'callers/clfft.c', build_by_default: false, dependencies: gpuarray)
if has_mpi
  executable('caller-one-rank', 'callers/one_rank.c',
    build_by_default: false,
    dependencies: gpuarray_mpi,
  )
endif
