test_sources += files('arguments.c')
