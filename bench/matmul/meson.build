workload = {
  'sources': [
    'matmul.c', 'input.c', 'check.c', 'rounding.c',
    'ladder/launch.c', 'ladder/cpu/launch.c', 'ladder/cpu/widening.c',
    'gpu/configs.c', 'gpu/planner.c', 'gpu/estimate.c', 'gpu/launch.c', 'gpu/operand.c', 'gpu/emulation.c',
    'gpu/fma.c', 'gpu/narrow.c', 'gpu/gemv.c', 'gpu/mma.c', 'gpu/hopper/launch.c',
    'cpu/tuned.c', 'libraries/mkl.c', 'libraries/openblas.c',
  ] + (opencl.found() ? ['libraries/clblast.c'] : []),
  'kernels': [
    'ladder/1_naive.cl', 'ladder/2_coalesced.cl', 'ladder/3_shared.cl', 'ladder/4_registers.cl', 'ladder/5_tensor.cu',
    'gpu/pack.cl', 'gpu/split_k.cl', 'gpu/emulation.cu',
    'gpu/fma.cl', 'gpu/narrow.cl', 'gpu/gemv.cl', 'gpu/mma.cu',
    'gpu/hopper/ffma.cu', 'gpu/hopper/dmma.cu', 'gpu/hopper/wgmma.cu',
  ],
  'cuda': ['libraries/cublas.c', 'libraries/cublas_lt.c'],
  'simd': ['ladder/cpu/types.c', 'cpu/simd.c'],
}
