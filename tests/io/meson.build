test_sources += files(has_dlpack ? 'dlpack.c' : 'dlpack_absent.c', 'npy_header.c')
if not libzip.found()
  test_sources += files('npz_absent.c')
endif
