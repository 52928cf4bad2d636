check_library = static_library(
  'check',
  'alone.c',
  'gaps.c',
  'judge.c',
  'load.c',
  'node.c',
  'peers.c',
  'sensors.c',
  'tests.c',
  'verdicts.c',
  dependencies: [measure, dependency('threads')],
)
check = declare_dependency(link_with: check_library, dependencies: [measure, dependency('threads')])
