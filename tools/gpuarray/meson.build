executable('gpuarray',
  'cache.c', 'compare.c', 'info.c', 'main.c', 'nvidia.c', 'output.c', 'prebuild.c', 'tune.c',
  c_args: strict_args,
  dependencies: [gpuarray, libdl],
  install: true,
)
