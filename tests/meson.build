cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  names = [
    'array', 'audit', 'balance', 'base', 'checkers', 'fft_check', 'fft_split', 'file', 'generated', 'graph', 'heat',
    'kernels', 'matmul', 'matmul_choice', 'peers', 'records', 'reduction', 'sheet',
  ]
  foreach name : names + (opencl.found() ? ['faults', 'gpu_configs', 'limits'] : [])
    test(name, executable('test_' + name, 'unit/test_' + name + '.c', dependencies: [cli, cmocka]), timeout: 900)
  endforeach
  nvml = shared_library('nvidia-ml', 'unit/mock_nvml.c', soversion: 1, include_directories: root)
  test('health', executable('test_health', 'unit/test_health.c', dependencies: [cli, cmocka], link_with: nvml))
  benchmark('unequal devices', executable('unequal_devices', 'unequal_devices.c', dependencies: cli))
  executable('fuzz_replay', 'fuzz/parsers.c', 'fuzz/replay.c', dependencies: records)
endif
