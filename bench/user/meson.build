user_files = files('../../include/gpubench.h', '../../backends/dialect.h')
foreach name : ['fft', 'matmul', 'reduction', 'search', 'sort', 'vector', 'wordcount']
  foreach extension : ['.c', '.cl', '.cu']
    user_files += files('starters' / name + extension)
  endforeach
endforeach

bench_sources += files('build.c', 'files.c', 'kernels.c', 'load.c', 'names.c', 'rung.c')
bench_sources += custom_target(
  input: user_files,
  output: 'embedded.h',
  command: [python, files('../../scripts/embed_text.py'), '--table', '@OUTPUT@', '@INPUT@'],
)
