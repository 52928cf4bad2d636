workload = {
  'sources': ['nuclei.c', 'check.c', 'cpu.c', 'files.c', 'gpu.c', 'stain.c', 'tissue.c'],
  'simd': ['simd.c'],
  'kernels': ['filters.cl', 'threads.cl', 'tuned.cl'],
}
