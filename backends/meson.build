backend_sources = files(
  'binary.c', 'checksum.c', 'device.c', 'driver.c', 'evict.c', 'host.c', 'isa.c', 'kernel.c', 'kernel_cache.c', 'nvml.c',
  'cupti.c', 'cupti_counters.c', 'cupti_launches.c', 'launch_log.c', 'marks.c', 'meter.c', 'occupancy.c',
  'perf_events.c',
  'nvrtc.c', 'peer.c', 'queue.c', 'registry.c', 'specification.c', 'stand_in.c', 'threads.c', 'timer.c',
)
backend_kernels = ['blocking.cu', 'checksum.cl', 'delay.cl', 'evict.cl']
if cuda.found()
  backend_sources += files('cuda.c', 'cuda_driver.c', 'cuda_kernel.c', 'cuda_peer.c', 'cuda_timer.c', 'toolkit.c')
endif
if opencl.found()
  backend_sources += files('opencl.c', 'opencl_driver.c', 'opencl_find.c', 'opencl_kernel.c', 'opencl_timer.c')
  backend_kernels += 'fill.cl'
endif
foreach kernel : backend_kernels
  backend_sources += custom_target(
    input: kernel, output: '@BASENAME@_module.c', depfile: '@BASENAME@.d', command: embed_kernel,
  )
endforeach

backends = declare_dependency(
  link_with: static_library(
    'backends',
    backend_sources,
    c_args: [
      '-DNVRTC_PATH="@0@"'.format(nvrtc_path),
      '-DNVRTC_FILE="@0@"'.format(fs.name(nvrtc_path)),
      '-DTOOLKIT_LIBRARIES="@0@"'.format(fs.parent(nvrtc_path)),
    ],
    dependencies: [base, cuda, opencl],
  ),
  dependencies: base,
)
