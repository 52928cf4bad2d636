cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  names = [
    'array', 'audit', 'balance', 'base', 'checkers', 'fft_check', 'fft_plan', 'file', 'generated', 'graph', 'heat',
    'kernels', 'levels', 'matmul', 'matmul_choice', 'mistakes', 'peers', 'records', 'reduction', 'sheet',
    'tune',
  ]
  # A plain build leaves these out. `ninja test-programs` builds them, and tests/cli runs them.
  on_demand = {'build_by_default': false}
  fuzz = files('fuzz/declarations.c', 'fuzz/parsers.c', 'fuzz/replay.c')
  programs = [executable('fuzz_replay', fuzz, dependencies: tune, export_dynamic: true, kwargs: on_demand)]
  nvml = shared_library('nvidia-ml', 'unit/mock_nvml.c', soversion: 1, include_directories: root)
  foreach name : names + ['energy', 'explain', 'health'] + (opencl.found() ? ['burn', 'faults', 'gpu_configs', 'limits', 'queues', 'tune_faults'] : [])
    programs += executable(
      'test_' + name,
      'unit/test_' + name + '.c',
      dependencies: [cli, cmocka],
      link_with: name in ['energy', 'health'] ? [nvml] : [],
      kwargs: on_demand,
    )
  endforeach
  programs += executable('unequal_devices', 'unequal_devices.c', dependencies: cli, kwargs: on_demand)
  programs += executable('count_on_mock', 'count_on_mock.c', dependencies: cli, kwargs: on_demand)
  alias_target('test-programs', programs)
endif
