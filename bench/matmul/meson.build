host_sources = ['matmul.c', 'input.c', 'check.c', 'cpu.c', 'openblas.c'] + (opencl.found() ? ['clblast.c'] : [])

workload = {
  'sources': host_sources + ['gpu.c', 'gpu_mma.c', 'gpu_operand.c', 'gpu_slices.c', 'gpu_tensor.c', 'gpu_wgmma.c'],
  'kernels': ['ladder.cl', 'pack.cl', 'tuned.cl', 'slices.cl', 'split.cu', 'mma.cu', 'wgmma.cu'],
  'cuda': ['cublas.c'],
  'simd': ['loops.c', 'simd.c'],
}
