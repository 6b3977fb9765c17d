# Only tools/sanitize needs it.
shared_module('leak-check', 'leak_check.c',
  build_by_default: get_option('b_sanitize').contains('address'),
  c_args: '-DBUILD_ROOT="@0@/"'.format(meson.project_build_root()),
  dependencies: [opencl, threads, libdl, criterion.partial_dependency(compile_args: true)],
  override_options: ['b_asneeded=false', 'b_coverage=false'],
)
