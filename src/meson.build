subdir('records')
subdir('schedule')

measure_library = static_library(
  'measure',
  'measure/audit.c',
  'measure/axes.c',
  'measure/cases.c',
  'measure/ceilings.c',
  'measure/fixture/device_group.c',
  'measure/fixture/end_to_end.c',
  'measure/fixture/fixture.c',
  'measure/fixture/kind.c',
  'measure/fixture/rank_steps.c',
  'measure/fixture/ranks.c',
  'measure/fixture/resident.c',
  'measure/forecast.c',
  'measure/machine.c',
  'measure/pipeline_options.c',
  'measure/rehearsal.c',
  'measure/rows.c',
  'measure/runner.c',
  'measure/sampler.c',
  'measure/selection.c',
  'measure/settings.c',
  dependencies: schedule,
)
measure = declare_dependency(link_with: measure_library, dependencies: [schedule, records])

subdir('check')

cli_library = static_library(
  'cli',
  'cli/ab.c',
  'cli/check.c',
  'cli/check_ranks.c',
  'cli/commands.c',
  'cli/compare.c',
  'cli/compile.c',
  'cli/completion.c',
  'cli/devices.c',
  'cli/export.c',
  'cli/files.c',
  'cli/help.c',
  'cli/list.c',
  'cli/manual.c',
  'cli/options.c',
  'cli/pairs.c',
  'cli/peak.c',
  'cli/plot.c',
  'cli/progress.c',
  'cli/report.c',
  'cli/run.c',
  'cli/select.c',
  'cli/table.c',
  'cli/table_extras.c',
  'cli/trace.c',
  'cli/verify.c',
  'cli/winners.c',
  dependencies: check,
)
cli = declare_dependency(link_with: cli_library, dependencies: check)
