/* gpuarray: NumPy-style arrays on any OpenCL device. This header brings in the whole API but for
 * <gpuarray/opencl.h>, which needs OpenCL's own headers. */
#pragma once

#include <gpuarray/array.h>
#include <gpuarray/cache.h>
#include <gpuarray/compare.h>
#include <gpuarray/context.h>
#include <gpuarray/convolve.h>
#include <gpuarray/copy.h>
#include <gpuarray/create.h>
#include <gpuarray/device.h>
#include <gpuarray/dlpack.h>
#include <gpuarray/elementwise.h>
#include <gpuarray/error.h>
#include <gpuarray/event.h>
#include <gpuarray/fft.h>
#include <gpuarray/formula.h>
#include <gpuarray/frequency.h>
#include <gpuarray/kernel.h>
#include <gpuarray/move.h>
#include <gpuarray/npy.h>
#include <gpuarray/operand.h>
#include <gpuarray/print.h>
#include <gpuarray/profile.h>
#include <gpuarray/queue.h>
#include <gpuarray/range.h>
#include <gpuarray/recipe.h>
#include <gpuarray/reduce.h>
#include <gpuarray/reference.h>
#include <gpuarray/scope.h>
#include <gpuarray/spectral.h>
#include <gpuarray/transfer.h>
#include <gpuarray/types.h>
#include <gpuarray/user_op.h>
#include <gpuarray/version.h>
#include <gpuarray/view.h>
#include <gpuarray/window.h>
