library_sources += files('load.c', 'npy_header.c', 'npy_source.c', 'save.c')

has_dlpack = cc.has_header('dlpack/dlpack.h', required: get_option('dlpack'))
library_sources += files(has_dlpack ? 'dlpack.c' : 'dlpack_absent.c')
