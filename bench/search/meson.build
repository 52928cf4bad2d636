workload = {
  'sources': ['search.c', 'code.c', 'cpu.c', 'gpu.c', 'pattern.c', 'text.c'],
  'simd': ['simd.c'],
  'kernels': ['ladder.cl', 'tuned.cl'],
}
