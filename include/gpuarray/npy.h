/* NumPy's .npy files. Both calls wait, and move the elements in pieces of 4 MiB, so the host never
 * holds the whole array. A path is used as it is: ".npy" is not added. */
#pragma once

#include <gpuarray/error.h>

#define GA_MAX_NPY_HEADER 10000 /* bytes of a header's text, as in np.load */

/* A new array from a file of format 1.0, 2.0 or 3.0, of any of the fourteen dtypes, in either byte
 * order. A file in Fortran order gives an array with Fortran's strides. Bytes after the elements
 * are ignored.
 *
 * A file that is damaged or cut short is GA_ERR_FORMAT, one of another dtype GA_ERR_DTYPE, and one
 * past a limit GA_ERR_LIMIT. These are found before the array is allocated, except that a pipe's
 * length shows only as it is read. */
GA_API ga_array *ga_load(ga_queue *q, const char *npy_path);

/* Writes any view or recipe as np.save would. The elements go to a temporary file in the same
 * folder, which then takes the name, so a failure or a kill leaves the old file whole. That file
 * must be a regular one that you may write to. Its mode, ACL and extended attributes stay, as does
 * its owner if you may give it away, and a symbolic link to it. A path that names an open
 * descriptor, as /dev/stdout and /dev/fd/3 do, is written to where that descriptor stands.
 *
 * A recipe that holds a reduction, a scan, an FFT or over 1024 uses of operations is first computed
 * whole on the device. Anything else needs room there for one piece at most. */
GA_API ga_status ga_save(const char *npy_path, const ga_array *a);
