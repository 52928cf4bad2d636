workload = {
  'sources': ['memory.c', 'cpu.c', 'gpu.c'],
  'kernels': ['chase.cl', 'clock.cu', 'patterns.cl'],
}
