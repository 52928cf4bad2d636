/* VkFFT calls the CUDA driver and NVRTC by name. The program must start without either, so here those names
 * become pointers, which are filled on first use. */
#pragma once

#include "backends/nvrtc.h"
#include "backends/toolkit.h"

#include <cuda.h>
#include <nvrtc.h>

/* clang-format off */
#define DRIVER_CALLS(each) \
    each(cuDeviceGetAttribute) each(cuFuncSetAttribute) each(cuLaunchKernel) each(cuMemcpyHtoD_v2) \
    each(cuModuleGetFunction) each(cuModuleGetGlobal_v2) each(cuModuleLoadDataEx) each(cuModuleUnload)
#define NVRTC_CALLS(each) \
    each(nvrtcAddNameExpression) each(nvrtcCompileProgram) each(nvrtcCreateProgram) \
    each(nvrtcDestroyProgram) each(nvrtcGetErrorString) each(nvrtcGetPTX) each(nvrtcGetPTXSize) \
    each(nvrtcGetCUBIN) each(nvrtcGetCUBINSize) each(nvrtcGetProgramLog) each(nvrtcGetProgramLogSize)
/* clang-format on */

#define AS_POINTER(name) static __typeof__(name) *loaded_##name;
#define AS_SYMBOL(name) {#name, &loaded_##name},
DRIVER_CALLS(AS_POINTER)
NVRTC_CALLS(AS_POINTER)

static bool load_cuda_calls(Error *error) {
    static const Symbol driver[] = {DRIVER_CALLS(AS_SYMBOL){0}}, compiler[] = {NVRTC_CALLS(AS_SYMBOL){0}};
    Label file = label_printf("libnvrtc.so.%d", CUDA_VERSION / 1000);
    return library_load((const char *const[]){"libcuda.so.1", NULL}, driver, "install NVIDIA's driver",
                        error) &&
           nvrtc_load(error) && toolkit_load((const char *const[]){file.text, NULL}, compiler, error);
}

#define cuDeviceGetAttribute loaded_cuDeviceGetAttribute
#define cuFuncSetAttribute loaded_cuFuncSetAttribute
#define cuLaunchKernel loaded_cuLaunchKernel
#define cuMemcpyHtoD_v2 loaded_cuMemcpyHtoD_v2
#define cuModuleGetFunction loaded_cuModuleGetFunction
#define cuModuleGetGlobal_v2 loaded_cuModuleGetGlobal_v2
#define cuModuleLoadDataEx loaded_cuModuleLoadDataEx
#define cuModuleUnload loaded_cuModuleUnload
#define nvrtcAddNameExpression loaded_nvrtcAddNameExpression
#define nvrtcCompileProgram loaded_nvrtcCompileProgram
#define nvrtcCreateProgram loaded_nvrtcCreateProgram
#define nvrtcDestroyProgram loaded_nvrtcDestroyProgram
#define nvrtcGetErrorString loaded_nvrtcGetErrorString
#define nvrtcGetPTX loaded_nvrtcGetPTX
#define nvrtcGetPTXSize loaded_nvrtcGetPTXSize
#define nvrtcGetCUBIN loaded_nvrtcGetCUBIN
#define nvrtcGetCUBINSize loaded_nvrtcGetCUBINSize
#define nvrtcGetProgramLog loaded_nvrtcGetProgramLog
#define nvrtcGetProgramLogSize loaded_nvrtcGetProgramLogSize
