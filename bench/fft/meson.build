workload = {
  'sources': [
    'fft.c', 'check.c', 'input.c', 'reference.c', 'roots.c',
    'ladder/5_roundtrip.c', 'ladder/cpu_textbook.c', 'ladder/ladder.c', 'ladder/launches.c',
    'gpu/axis.c', 'gpu/chirp.c', 'gpu/configs.c', 'gpu/in_place.c', 'gpu/mixed.c', 'gpu/plan.c', 'gpu/short.c',
    'gpu/split.c', 'gpu/tiles.c', 'gpu/tuned.c',
    'cpu/tables.c', 'cpu/tuned.c',
    'libraries/fftw.c',
  ],
  'kernels': [
    'ladder/1_textbook.cl', 'ladder/2_stockham.cl', 'ladder/3_registers.cl', 'ladder/4_shared.cl', 'ladder/ladder.cl',
    'gpu/in_place.cl', 'gpu/mixed.cl', 'gpu/pointwise.cl', 'gpu/registers.cl', 'gpu/short.cl',
  ],
  'cuda': ['libraries/cufft.c'],
  'simd': ['cpu/simd.c'],
}
