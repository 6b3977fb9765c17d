kernel_files = files()
subdir('ops')

embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: ['embedded.c', 'embedded.h'],
  command: [find_program('../tools/embed.py'), meson.current_source_dir(), '@OUTPUT@', kernel_files],
)
