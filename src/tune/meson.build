tune_library = static_library(
  'tune',
  'draft.c',
  'fit.c',
  'race.c',
  'ranges.c',
  'search.c',
  'sizes.c',
  'trial.c',
  'write.c',
  dependencies: measure,
)
tune = declare_dependency(link_with: tune_library, dependencies: measure)
