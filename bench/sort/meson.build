workload = {
  'sources': [
    'sort.c', 'check.c', 'files.c', 'generate.c', 'merge.c',
    'ladder/1_bitonic.c', 'ladder/2_tiled.c', 'ladder/3_radix.c', 'ladder/cpu_1_bitonic.c', 'ladder/cpu_2_radix.c',
    'gpu/runs.c', 'gpu/small.c', 'cpu/frequent.c', 'cpu/splitters.c', 'cpu/tuned.c',
    'libraries/highway.c', 'libraries/qsort.c',
  ],
  'simd': ['cpu/buckets.c', 'cpu/columns.c', 'cpu/quick.c', 'cpu/shortcuts.c', 'cpu/sift.c'],
  'kernels': [
    'ladder/1_bitonic.cl', 'ladder/2_tiled.cl', 'ladder/3_radix.cl',
    'gpu/onesweep.cu', 'gpu/runs.cl', 'gpu/small.cl',
  ],
  'cuda': ['gpu/onesweep.c', 'libraries/cub.cu'],
}

highway = dependency('libhwy-contrib', required: get_option('highway'), include_type: 'system')
if highway.found() and add_languages('cpp', native: false, required: get_option('highway'))
  vqsort = declare_dependency(
    compile_args: '-DHIGHWAY_VERSION="@0@"'.format(highway.version()),
    link_with: static_library('vqsort', 'libraries/vqsort.cc', include_directories: root,
                              dependencies: [highway, dependency('libhwy', include_type: 'system')]),
  )
  workload += {'dependencies': [vqsort]}
endif
