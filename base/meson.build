png = dependency('libpng', required: get_option('png'))
jpeg = dependency('libjpeg', required: get_option('jpeg'))

base_library = static_library(
  'base',
  'array.c',
  'columns.c',
  'delimiter.c',
  'encoding.c',
  'error.c',
  'file.c',
  'image.c',
  'image_pnm.c',
  png.found() ? 'image_png.c' : [],
  jpeg.found() ? 'image_jpeg.c' : [],
  'layout.c',
  'library.c',
  'lock.c',
  'memory.c',
  'npy.c',
  'process.c',
  'random.c',
  'sheet.c',
  'sheet_number.c',
  'size.c',
  'statistics.c',
  'system.c',
  'text.c',
  'type.c',
  include_directories: root,
  c_args: ['-DHAVE_PNG=@0@'.format(png.found().to_int()), '-DHAVE_JPEG=@0@'.format(jpeg.found().to_int())],
  dependencies: base_dependencies + [png, jpeg],
)
base = declare_dependency(link_with: base_library, include_directories: root, dependencies: base_dependencies)
