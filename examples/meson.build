if not get_option('examples').disabled()
  foreach name : [
    'custom_kernel',
    'fir',
    'heat_3d',
    'mri',
    'navier_stokes',
    'pulse_search',
    'range_doppler',
    'registration',
    'split_step',
    'tune_kernel',
  ]
    executable(name, name + '.c', c_args: strict_args, dependencies: [gpuarray, libm])
  endforeach
  if has_mpi
    executable('poisson_mpi', 'poisson_mpi.c',
      c_args: strict_args,
      dependencies: [gpuarray_mpi, libm],
    )
  endif
endif

sndfile = dependency('sndfile', required: get_option('examples'))
cairo = dependency('cairo-png', required: get_option('examples'))

if sndfile.found()
  foreach name : ['fm_radio', 'log_mel']
    executable(name, name + '.c', 'spectrogram/audio.c',
      c_args: [strict_args, '-DPROGRAM="@0@"'.format(name)],
      dependencies: [gpuarray, libm, sndfile],
    )
  endforeach
endif

if sndfile.found() and cairo.found()
  executable('spectrogram',
    'spectrogram/audio.c',
    'spectrogram/colours.c',
    'spectrogram/main.c',
    'spectrogram/picture.c',
    'spectrogram/pipeline.c',
    c_args: strict_args,
    dependencies: [gpuarray, libm, cairo, sndfile],
  )
endif
