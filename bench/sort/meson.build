workload = {
  'sources': ['sort.c', 'check.c', 'files.c', 'cpu.c', 'tuned.c', 'gpu.c', 'libraries.c', 'merge.c'],
  'simd': ['buckets.c', 'columns.c', 'quick.c', 'shortcuts.c'],
  'kernels': ['bitonic.cl', 'radix.cl', 'sweep.cu'],
  'cuda': ['sweep_launch.c', 'cub.cu'],
}

highway = dependency('libhwy-contrib', required: get_option('highway'), include_type: 'system')
if highway.found() and add_languages('cpp', native: false, required: get_option('highway'))
  vqsort = declare_dependency(
    compile_args: '-DHIGHWAY_VERSION="@0@"'.format(highway.version()),
    link_with: static_library('vqsort', 'vqsort.cc', include_directories: root,
                              dependencies: [highway, dependency('libhwy', include_type: 'system')]),
  )
  workload += {'dependencies': [vqsort]}
endif
