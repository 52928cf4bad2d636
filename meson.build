project(
  'gpubench',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'optimization=3', 'debug=false', 'warning_level=3'],
)

fs = import('fs')
cc = meson.get_compiler('c')
python = find_program('python3')
root = include_directories('.')

openmp = dependency('openmp', required: get_option('openmp'))
opencl = dependency('OpenCL', required: get_option('opencl'))
base_dependencies = [
  openmp,
  cc.find_library('m'),
  cc.find_library('dl', required: false),
  dependency('threads'),
  # Clang's OpenMP calls it for a reduction over long double.
  cc.find_library('atomic', required: false),
  cc.find_library('csv', has_headers: 'csv.h'),
  dependency('icu-i18n'),
]

# Meson's own CUDA dependency links the shared runtime or misses a stock install, depending on the version,
# so the toolkit is found from nvcc.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
cuda = dependency('', required: false)
nvrtc_path = ''
if nvcc.found()
  toolkit = run_command(python, files('scripts/find_cuda.py'), nvcc, get_option('gpu_arch'), check: false)
  if toolkit.returncode() == 0
    found = toolkit.stdout().strip().split('\n')
    nvrtc_path = found[1] / 'libnvrtc.so.' + found[2]
    # Only the CUB adapters need nvcc. Our own kernels are compiled at run time.
    compile_cuda = [nvcc, '-std=c++17', '-O3', '-Xcompiler=-fPIC', '-I' + meson.project_source_root()]
    compile_cuda += found[3].split() + (get_option('werror') ? ['--Werror=all-warnings'] : [])
    if get_option('cccl') != ''
      assert(fs.is_absolute(get_option('cccl')) and fs.exists(get_option('cccl') / 'cub/version.cuh'),
             '-Dcccl must be the absolute path of a folder that holds cub/version.cuh')
      compile_cuda += ['-I' + get_option('cccl')]
    endif
    compile_cuda += ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
    cuda = declare_dependency(
      compile_args: ['-isystem' + found[0]],
      dependencies: [
        cc.find_library('cudart_static', dirs: found[1], static: true),
        cc.find_library('rt'),
      ],
      link_args: ['-lstdc++'],
    )
  elif get_option('cuda').enabled() or get_option('gpu_arch') != ['auto']
    error(toolkit.stderr().strip())
  else
    warning(toolkit.stderr().strip())
  endif
endif

# For scripts/bundle.
configure_file(output: 'nvrtc-path', command: ['echo', nvrtc_path], capture: true)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGPUBENCH_VERSION="@0@"'.format(meson.project_version()),
  '-DHAVE_CUDA=@0@'.format(cuda.found().to_int()),
  '-DHAVE_OPENCL=@0@'.format(opencl.found().to_int()),
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
    '-Wno-format-truncation',
    '-Wno-overlength-strings',
    openmp.found() ? [] : ['-Wno-unknown-pragmas', '-Wno-unused-parameter'],
    # Where a loop falls in a cache line changes its speed; without this an unrelated edit moves a timing.
    '-falign-loops=32',
  ),
  language: 'c',
)

# Turns a .cl or .cu file into a C file that defines its Module.
embed_kernel = [python, files('scripts/embed_kernel.py'), '--root', meson.project_source_root()]
embed_kernel += ['--depfile', '@DEPFILE@', '@INPUT@', '@OUTPUT@']

subdir('base')
subdir('backends')
subdir('bench')
subdir('src')

gpubench = executable('gpubench', 'src/cli/main.c', dependencies: cli, install: true)
mpi = dependency('mpi', language: 'c', required: get_option('mpi'))
if mpi.found()
  executable('gpubench-mpi', 'src/mpi/main.c', dependencies: [cli, mpi.as_system()], install: true)
endif
if meson.can_run_host_binaries()
  custom_target(output: 'gpubench.1', command: [gpubench, 'manual'], capture: true,
                install: true, install_dir: get_option('mandir') / 'man1')
  custom_target(output: 'gpubench.bash', command: [gpubench, 'completion'], capture: true,
                install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
endif
install_headers('include/gpubench.h')
import('pkgconfig').generate(name: 'gpubench', description: 'The header for kernels and workloads that gpubench runs')
install_subdir('examples', install_dir: get_option('datadir') / 'gpubench')
install_data('scripts/plot.gp', 'scripts/plot_page.gp', 'scripts/plot_panel.gp')

subdir('tests')

summary({'OpenMP': openmp.found(), 'CUDA': cuda.found(), 'OpenCL': opencl.found(), 'MPI': mpi.found()}, section: 'Backends', bool_yn: true)
