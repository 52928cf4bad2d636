workload = {
  'sources': ['heat.c', 'check.c', 'check_inversion.c', 'cpu.c', 'curves.c', 'cylinder.c', 'files.c', 'gpu.c', 'swarm.c'],
  'simd': ['simd.c'],
  'kernels': ['ladder.cl', 'swarm.cl', 'tuned.cl'],
}
