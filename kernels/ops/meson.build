kernel_files += files(
  'common.cl',
  'complex.cl',
  'complex_math.cl',
  'index.cl',
  'integer.cl',
  'philox.cl',
  'prelude.cl',
  'random.cl',
  'real.cl',
  'scalar.cl',
  'sine.cl',
  'unit_root.cl',
)
