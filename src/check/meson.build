check_kernels = []
foreach kernel : ['tensor.cu', 'units.cl', 'words.cl']
  check_kernels += custom_target(
    input: 'burn' / kernel, output: '@BASENAME@_module.c', depfile: '@BASENAME@.d', command: embed_kernel,
  )
endforeach

check_library = static_library(
  'check',
  'alone.c',
  'burn/burner.c',
  'burn/comparer.c',
  'burn/patterns.c',
  'burn/products.c',
  'burn/transfers.c',
  'burn/unit_reference.c',
  'burn/units.c',
  'course.c',
  'drivers.c',
  'gaps.c',
  'inventory.c',
  'json.c',
  'judge.c',
  'load.c',
  'network.c',
  'node.c',
  'peers.c',
  'prometheus.c',
  'reference.c',
  'rehearse.c',
  'self_test.c',
  'sensors.c',
  'tests.c',
  'timeline.c',
  'verdicts.c',
  check_kernels,
  dependencies: [measure, dependency('threads')],
)
check = declare_dependency(link_with: check_library, dependencies: [measure, dependency('threads')])
