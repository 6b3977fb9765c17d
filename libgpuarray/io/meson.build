library_sources += files('load.c', 'npy_header.c', 'npy_source.c', 'save.c')

has_dlpack = cc.has_header('dlpack/dlpack.h', required: get_option('dlpack'))
library_sources += files(has_dlpack ? 'dlpack.c' : 'dlpack_absent.c')

# Not through pkg-config, which would make a static link need the packages of libzip's own libraries.
libzip = cc.find_library('zip', has_headers: ['zip.h'], required: get_option('npz'))
library_dependencies += libzip
library_sources += libzip.found() ? files('npz_load.c', 'npz_save.c') : files('npz_absent.c')
