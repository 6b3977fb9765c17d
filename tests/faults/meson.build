wrapped = '''
  aligned_alloc calloc fdopendir fopen64 fopencookie free malloc newlocale posix_memalign
  pthread_create realloc realpath strdup

  ga_cache_new ga_module_get

  clBuildProgram clCreateBuffer clCreateCommandQueue clCreateContext clCreateKernel
  clCreateProgramWithBinary clCreateProgramWithSource clCreateUserEvent clEnqueueBarrierWithWaitList
  clEnqueueCopyBuffer clEnqueueMapBuffer clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects
  clEnqueueNDRangeKernel clEnqueueReadBuffer clEnqueueUnmapMemObject clEnqueueWriteBuffer clFinish
  clFlush clGetCommandQueueInfo clGetContextInfo clGetDeviceIDs clGetDeviceInfo clGetEventInfo
  clGetEventProfilingInfo clGetKernelInfo clGetKernelWorkGroupInfo clGetMemObjectInfo
  clGetPlatformIDs clGetPlatformInfo clGetProgramBuildInfo clGetProgramInfo clReleaseCommandQueue
  clReleaseContext clReleaseEvent clReleaseKernel clReleaseMemObject clReleaseProgram
  clRetainCommandQueue clRetainContext clRetainEvent clRetainKernel clRetainMemObject clRetainProgram
  clSetKernelArg clSetMemObjectDestructorCallback clSetUserEventStatus clWaitForEvents
'''.split()

interposed = declare_dependency(
  sources: files('driver.c', 'host.c', 'injector.c', 'ledger.c', 'reuse.c'),
  dependencies: gpuarray_internals,
  link_args: '-Wl,--wrap=' + ',--wrap='.join(wrapped),
)

executable('gpuarray-faults', 'scenes.c', 'sweep.c', dependencies: interposed)
executable('gpuarray-soak', 'soak.c', 'workload.c',
  dependencies: interposed,
  link_args: '-Wl,--wrap=ga_call_enter',
)

# Not interposed, as the ledger's lock would order the threads and hide their races.
executable('gpuarray-threads', 'threads.c', 'workload.c', dependencies: gpuarray_internals)

# The Criterion tests, and a copy of the command, can give the driver the quirks of others.
quirks = declare_dependency(
  sources: files('quirks.c'),
  link_args: '-Wl,--wrap=' + ',--wrap='.join(
    'clCreateProgramWithSource', 'clEnqueueNDRangeKernel', 'clGetDeviceInfo',
    'clGetKernelWorkGroupInfo', 'clGetPlatformInfo',
  ),
)
executable('gpuarray-with-quirks', command_sources, dependencies: [gpuarray_internals, libdl, quirks])
