user_files = files('../../include/gpubench.h', '../../backends/dialect.h')
copy_templates = files('copies/matmul.cuda')
foreach name : ['fft', 'matmul', 'reduction', 'search', 'sort', 'vector', 'wordcount']
  copy_templates += files('copies' / name + '.cpu', 'copies' / name + '.gpu')
  foreach extension : ['.c', '.cl', '.cu']
    user_files += files('starters' / name + extension)
  endforeach
endforeach
user_files += files('starters/workload.c', 'starters/workload.cl', 'starters/workload.cu')

bench_sources += files(
  'build.c', 'description.c', 'files.c', 'kernels.c', 'load.c', 'names.c', 'problems.c', 'reference.c', 'rung.c',
  'sizes.c', 'workload.c',
)
bench_sources += custom_target(
  input: user_files,
  output: 'embedded.h',
  command: [python, files('../../scripts/embed_text.py'), '--table', '@OUTPUT@', '@INPUT@'],
)
bench_sources += custom_target(
  input: copy_templates,
  output: 'copies.h',
  depfile: 'copies.d',
  depend_files: files('../../scripts/copy_layout.py', '../../scripts/embed_text.py'),
  command: [
    python, '-B', files('../../scripts/copy_rungs.py'), '--root', meson.project_source_root(),
    '--depfile', '@DEPFILE@', '@OUTPUT@', '@INPUT@',
  ],
)
