workload = {
  'sources': ['ceiling.c', 'cpu.c', 'gpu.c'],
  'simd': ['simd.c'],
  'cuda': ['library.c'],
  'kernels': ['probes.cl', 'mma.cu', 'wgmma.cu'],
}
