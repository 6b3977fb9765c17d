# These link only with clang. tools/fuzz builds them, with the sanitizers.
foreach name : [
  'cache',
  'filter',
  'formula',
  'kernel',
  'npy',
  'slice',
  'store',
]
  executable('fuzz-' + name, name + '.c', 'fuzz.c',
    build_by_default: false,
    dependencies: gpuarray_internals,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
