workload = {
  'sources': [
    'fft.c', 'check.c', 'input.c', 'reference.c', 'roots.c',
    'ladder/5_roundtrip.c', 'ladder/cpu_textbook.c', 'ladder/ladder.c', 'ladder/launches.c',
    'gpu/axis.c', 'gpu/chirp.c', 'gpu/configs.c', 'gpu/fused.c', 'gpu/pass.c', 'gpu/plan.c', 'gpu/tile.c',
    'gpu/tuned.c',
    'cpu/tables.c', 'cpu/tuned.c',
    'libraries/fftw.c', 'libraries/mkl.c',
  ],
  'kernels': [
    'ladder/1_textbook.cl', 'ladder/2_stockham.cl', 'ladder/3_registers.cl', 'ladder/4_shared.cl', 'ladder/ladder.cl',
    'gpu/pass.cl', 'gpu/pointwise.cl', 'gpu/fused.cu',
  ],
  'cuda': ['libraries/cufft.c'],
  'simd': ['cpu/simd.c'],
}

# Its header is 30,000 lines of code generator, which an optimiser would take a minute over and not speed up.
has_vkfft = cc.has_header('vkFFT.h', required: get_option('vkfft'))
vkfft_libraries = []
foreach name, api : {'cuda': [1, cuda], 'opencl': [3, opencl]}
  if has_vkfft and api[1].found()
    vkfft_libraries += static_library('vkfft_' + name, 'libraries/vkfft.c', dependencies: [base, api[1]],
                                      c_args: '-DVKFFT_BACKEND=@0@'.format(api[0]),
                                      override_options: ['optimization=0', 'b_sanitize=none'])
  endif
endforeach
vkfft = declare_dependency(compile_args: '-DHAVE_VKFFT=@0@'.format(has_vkfft.to_int()), link_with: vkfft_libraries)
workload += {'dependencies': [vkfft]}
