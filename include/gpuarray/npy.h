/* NumPy's .npy files and .npz archives. These calls wait, and move the elements in pieces of 4 MiB,
 * so the host never holds a whole array. A signal does not interrupt them. A path is used as it is:
 * no suffix is added. */
#pragma once

#include <gpuarray/error.h>
#include <gpuarray/operand.h>

#define GA_MAX_NPY_HEADER 10000 /* bytes of a header's text, as in np.load */
#define GA_MAX_NPZ_NAME 65531   /* bytes in the name of an archive's member */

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

/* ---- Archives. In a build without libzip, both calls are GA_ERR_UNSUPPORTED ---- */

/* ga_load of the member `name`, or of the only member if that is NULL. If there is no such member,
 * GA_ERR_ARGUMENT lists those that there are. The archive must be a regular file, and nothing is
 * extracted to disk. A member that fails its checksum, or holds more than its header says, is
 * GA_ERR_FORMAT. */
GA_API ga_array *ga_load_npz(ga_queue *q, const char *path, const char *name);

/* Writes one array or more as np.savez or np.savez_compressed would, and replaces a file as ga_save
 * does. A number is saved as a 0-d array. `names` has a different UTF-8 name for each array. Where
 * it is NULL or holds NULL, the names are "arr_0", "arr_1" and so on. An archive for an open
 * descriptor is first written to a temporary file. */
GA_API ga_status ga_save_npz(const char *path, const char *const *names, ga_args arrays,
                             bool compressed);
