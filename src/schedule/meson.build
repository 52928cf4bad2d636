schedule_library = static_library(
  'schedule',
  'balance.c',
  'chunking.c',
  'graph.c',
  'pipeline.c',
  'ranks.c',
  'tasks.c',
  'worker.c',
  dependencies: bench,
)
schedule = declare_dependency(link_with: schedule_library, dependencies: bench)
