workload = {
  'sources': ['reduction.c', 'generate.c', 'reference.c', 'limit.c', 'check.c', 'partial.c', 'chunks.c', 'cpu.c', 'gpu.c'],
  'simd': ['simd.c'],
  'kernels': ['ladder.cl', 'tuned.cl'],
  'cuda': ['cub.cu'],
}
