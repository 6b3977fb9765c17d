kernel_files += files(
  'common.cl',
  'complex.cl',
  'complex_math.cl',
  'index.cl',
  'integer.cl',
  'prelude.cl',
  'real.cl',
  'scalar.cl',
  'unit_root.cl',
)
