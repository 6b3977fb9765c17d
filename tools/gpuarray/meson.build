# The installed command finds the library from its own place, so a prefix can be moved.
to_library = run_command('python3', '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'), get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().strip()

command_sources = files(
  'cache.c', 'compare.c', 'info.c', 'main.c', 'nvidia.c', 'output.c', 'prebuild.c', 'selftest.c',
  'selftest_cases.c', 'tune.c',
)

executable('gpuarray', command_sources,
  c_args: strict_args,
  dependencies: [gpuarray, libdl],
  install: true,
  install_rpath: '$ORIGIN' / to_library,
)
