test_sources += files(has_dlpack ? 'dlpack.c' : 'dlpack_absent.c', 'npy_header.c')
