# For the Python tests beside them.
executable('profiled', 'profiled.c', dependencies: gpuarray_internals)
shared_library('nvidia-opencl', 'nvidia_stand_in.c', soversion: '1')
