host_sources = ['matmul.c', 'input.c', 'check.c', 'rounding.c', 'cpu.c', 'openblas.c']
host_sources += opencl.found() ? ['clblast.c'] : []
gpu_sources = [
  'gpu.c', 'gpu_choice.c', 'gpu_launch.c', 'gpu_mma.c', 'gpu_narrow.c', 'gpu_operand.c', 'gpu_split.c',
  'gpu_tuned.c', 'gpu_wgmma.c',
]

workload = {
  'sources': host_sources + gpu_sources,
  'kernels': ['ladder.cl', 'pack.cl', 'tuned.cl', 'narrow.cl', 'slices.cl', 'split.cu', 'mma.cu', 'wgmma.cu'],
  'cuda': ['cublas.c'],
  'simd': ['loops.c', 'simd.c'],
}
