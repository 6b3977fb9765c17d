test_sources += files(
  'device/device.c',
  'device/emulator.c',
  'device/filter.c',
  'device/tuned.c',
  'memory/pool.c',
  'profile/profile.c',
  'queue/context.c',
  'queue/event.c',
  'queue/faults.c',
  'queue/opencl.c',
  'queue/ordering.c',
  'queue/queue.c',
  'queue/throttle.c',
  'queue/transfer.c',
)

# For queue/context.c, which plays the driver's part.
test_link_args += ['-Wl,--wrap=clCreateContext']
