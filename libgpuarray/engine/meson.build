library_sources += files(
  'arguments.c',
  'axes.c',
  'binding.c',
  'cores.c',
  'blueprint.c',
  'engine.c',
  'fft/clfft_step.c',
  'fft/fft.c',
  'fft/method.c',
  'fft/rewrite.c',
  'fft/seating_cpu.c',
  'fft/seating_gpu.c',
  'fft/sweep.c',
  'fft/table.c',
  'form.c',
  'label.c',
  'lower.c',
  'map/map.c',
  'map/tile.c',
  'map/tiling.c',
  'plan.c',
  'planner.c',
  'position.c',
  'reduce/reduce.c',
  'reduce/reducer.c',
  'run.c',
  'scan/scan.c',
  'stage.c',
)

clfft = dependency('clFFT', required: get_option('clfft'))
library_dependencies += clfft
library_sources += files(clfft.found() ? 'fft/clfft.c' : 'fft/clfft_absent.c')
