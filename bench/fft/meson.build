host_sources = ['fft.c', 'check.c', 'reference.c', 'roots.c', 'textbook.c', 'cpu.c', 'cpu_tables.c', 'fftw.c']
host_simd = ['simd.c']
host_dependencies = []
gpu_sources = [
  'gpu.c', 'gpu_axis.c', 'gpu_chirp.c', 'gpu_in_place.c', 'gpu_mixed.c', 'gpu_plan.c', 'gpu_short.c',
  'gpu_split.c', 'gpu_tiles.c',
]

workload = {
  'sources': host_sources + gpu_sources,
  'kernels': ['pointwise.cl', 'mixed.cl', 'in_place.cl', 'short.cl', 'registers.cl'],
  'cuda': ['cufft.c'],
  'simd': host_simd,
  'dependencies': host_dependencies,
}
