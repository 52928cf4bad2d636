/* VkFFT calls the CUDA driver and NVRTC by name, and the program must start without either. So here the
 * driver's names become pointers, which are filled on first use, and NVRTC's lead to the kernel cache. */
#pragma once

#include "backends/binary.h"
#include "backends/nvrtc.h"
#include "base/library.h"
#include "base/memory.h"

#include <cuda.h>
#include <nvrtc.h>
#include <string.h>

/* clang-format off */
#define DRIVER_CALLS(each) \
    each(cuDeviceGetAttribute) each(cuFuncSetAttribute) each(cuLaunchKernel) each(cuMemcpyHtoD_v2) \
    each(cuModuleGetFunction) each(cuModuleGetGlobal_v2) each(cuModuleLoadDataEx) each(cuModuleUnload)
/* clang-format on */

#define AS_POINTER(name) static __typeof__(name) *loaded_##name;
#define AS_SYMBOL(name) {#name, &loaded_##name},
DRIVER_CALLS(AS_POINTER)

/* VkFFT compiles one kernel at a time. */
static _Thread_local int card_capability;
static _Thread_local const Binary *generated;

static bool load_cuda_calls(Device *device) {
    static const Symbol driver[] = {DRIVER_CALLS(AS_SYMBOL){0}};
    card_capability = device->info.capability;
    return library_load((const char *const[]){"libcuda.so.1", NULL}, driver, "install NVIDIA's driver",
                        &device->error) &&
           nvrtc_load(&device->error);
}

static nvrtcResult compile_generated(nvrtcProgram *program, const char *source) {
    Module *module = memory_new(1, sizeof *module); /* it lasts as long as its binary */
    *module = (Module){"VkFFT.cu", memory_copy_string(source)};
    generated = binary_get(module, "", card_capability);
    *program = NULL;
    return generated->code.length ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

#define nvrtcCreateProgram(program, source, ...) compile_generated(program, source)
#define nvrtcCompileProgram(...) NVRTC_SUCCESS
#define nvrtcDestroyProgram(program) NVRTC_SUCCESS
#define nvrtcGetErrorString(result) generated->failure.text
#define nvrtcGetProgramLog(program, log) (*(log) = 0)
/* The driver loads machine code as it does PTX. */
#define nvrtcGetPTXSize(program, size) (*(size) = generated->code.length, NVRTC_SUCCESS)
#define nvrtcGetPTX(program, to) (memcpy(to, generated->code.data, generated->code.length), NVRTC_SUCCESS)
#define nvrtcGetCUBINSize nvrtcGetPTXSize
#define nvrtcGetCUBIN nvrtcGetPTX

#define cuDeviceGetAttribute loaded_cuDeviceGetAttribute
#define cuFuncSetAttribute loaded_cuFuncSetAttribute
#define cuLaunchKernel loaded_cuLaunchKernel
#define cuMemcpyHtoD_v2 loaded_cuMemcpyHtoD_v2
#define cuModuleGetFunction loaded_cuModuleGetFunction
#define cuModuleGetGlobal_v2 loaded_cuModuleGetGlobal_v2
#define cuModuleLoadDataEx loaded_cuModuleLoadDataEx
#define cuModuleUnload loaded_cuModuleUnload
