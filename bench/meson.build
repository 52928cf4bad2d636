# Each folder's meson.build sets `workload` to a dictionary. Every key is optional:
#   sources        C files
#   simd           C files compiled once per instruction set (simd.h)
#   kernels        .cl files, for CUDA and OpenCL, and .cu files, for CUDA; they are compiled at run time
#   cuda           C files, and .cu files with host code, that need the toolkit: library adapters
#   dependencies   what the sources need beyond base/ and backends/
folders = [
  'ceiling',
  'fft',
  'heat',
  'matmul',
  'memory',
  'nuclei',
  'reduction',
  'search',
  'sort',
  'transfer',
  'vector',
  'wordcount',
]

bench_sources = files(
  'config.c', 'fold.c', 'job.c', 'mistakes.c', 'mkl.c', 'numbers.c', 'problem.c', 'prose.c', 'registry.c',
  'remote.c', 'split.c',
)
subdir('user')

# The built-in tuning tables. The first lends its costs to cards that have none.
tuning_tables = files('tuning/h200.json')
bench_sources += files('tuning/choose.c', 'tuning/costs.c', 'tuning/read.c')
bench_sources += custom_target(
  input: tuning_tables,
  output: 'tuning_tables.h',
  command: [python, files('../scripts/embed_text.py'), '--table', '@OUTPUT@', '@INPUT@'],
)

bench_dependencies = [backends, cuda, opencl, dependency('jansson')]
simd_sources = []
foreach folder : folders
  subdir(folder)
  bench_dependencies += workload.get('dependencies', [])
  foreach name : workload.get('simd', [])
    simd_sources += files(folder / name)
  endforeach
  foreach name : workload.get('sources', []) + workload.get('kernels', []) + (cuda.found() ? workload.get('cuda', []) : [])
    if name.endswith('.cl') or name.endswith('.cu')
      stem = (folder / fs.replace_suffix(name, '')).underscorify()
      has_host_code = name in workload.get('cuda', [])
      bench_sources += custom_target(
        input: folder / name,
        output: stem + (has_host_code ? '.o' : '_module.c'),
        depfile: stem + '.d',
        command: has_host_code ? compile_cuda : embed_kernel,
      )
    else
      bench_sources += files(folder / name)
    endif
  endforeach
endforeach

instruction_sets = {'portable': [16, []]}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi', '-mbmi2', '-mlzcnt', '-mpopcnt', '-mprfchw']
  instruction_sets += {
    'sse2': [16, ['-msse2']],
    'avx2': [32, avx2],
    'avx512': [64, avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']],
  }
endif
simd_libraries = []
foreach name, isa : instruction_sets
  simd_libraries += static_library(
    'simd_' + name,
    simd_sources,
    c_args: isa[1] + [
      '-DSIMD_SUFFIX=' + name,
      '-DSIMD_BYTES=@0@'.format(isa[0]),
      '-DSIMD_INTRINSICS=@0@'.format((name != 'portable').to_int()),
      '-ffp-contract=fast',
    ],
    dependencies: base,
  )
endforeach

bench = declare_dependency(
  link_with: [static_library('bench', bench_sources, dependencies: bench_dependencies)] + simd_libraries,
  dependencies: backends,
)
