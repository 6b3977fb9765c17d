/* gpuarray: NumPy-style arrays on any OpenCL device. This header brings in the whole API but for
 * <gpuarray/opencl.h>, which needs OpenCL's own headers. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>
#include <gpuarray/queue.h>
#include <gpuarray/range.h>
#include <gpuarray/types.h>
