test_sources += files(
  'context.c',
  'device.c',
  'emulator.c',
  'event.c',
  'faults.c',
  'filter.c',
  'opencl.c',
  'ordering.c',
  'pool.c',
  'profile.c',
  'queue.c',
  'throttle.c',
  'transfer.c',
  'tuned.c',
)

# For context.c, which plays the driver's part.
test_link_args += ['-Wl,--wrap=clCreateContext']
