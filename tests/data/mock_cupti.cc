/* A stand-in for CUPTI and the driver, compiled against NVIDIA's own headers, so that it checks our
 * declarations and the order of our calls. Choosing metrics needs no card, so that goes to the real library,
 * $REAL_CUPTI, for the chip $CHIP. $REFUSE makes the profiler refuse, as it does a user who lacks the
 * privileges. */
#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cassert>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <set>

namespace {
enum State { OFF, ENABLED, READY, STARTED, IN_RANGE, DECODED };
State state;
size_t passes_left, ranges_with_work;
char context, profiler, kernel, function;
CUpti_CallbackFunc callback;
void *callback_data;
std::set<CUpti_CallbackId> watched;

template <typename Parameters> CUptiResult real(const char *name, Parameters *p) {
    static void *library = dlopen(getenv("REAL_CUPTI"), RTLD_NOW | RTLD_DEEPBIND);
    return reinterpret_cast<CUptiResult (*)(Parameters *)>(dlsym(library, name))(p);
}

template <typename Parameters> CUptiResult step(Parameters *p, State from, State to) {
    assert(p->pRangeProfilerObject == (void *)&profiler && state == from);
    state = to;
    return CUPTI_SUCCESS;
}

void call_back(CUpti_CallbackId id, const char *symbol, const void *parameters) {
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {};
    data.symbolName = symbol, data.functionParams = parameters, data.functionReturnValue = &result;
    for (auto site : {CUPTI_API_ENTER, CUPTI_API_EXIT})
        if (data.callbackSite = site, watched.count(id))
            callback(callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}
} // namespace

#define CALL(name, Type, body)                                                                               \
    CUptiResult name(Type##_Params *p) {                                                                     \
        assert(p->structSize == Type##_Params_STRUCT_SIZE && !p->pPriv);                                     \
        body;                                                                                                \
        return CUPTI_SUCCESS;                                                                                \
    }
#define REAL(name, Type) CALL(name, Type, return real(#name, p))

/* clang-format off */
REAL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize)
REAL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize)
REAL(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties)
REAL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics)
REAL(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize)
REAL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage)
CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize, )
CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName, assert(p->deviceIndex == 1); p->pChipName = getenv("CHIP"))
CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability,
     assert(p->ctx == (void *)&context); return CUPTI_ERROR_NOT_SUPPORTED)
CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable,
     if (getenv("REFUSE")) return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
     assert(p->ctx == (void *)&context);
     p->pRangeProfilerObject = (CUpti_RangeProfiler_Object *)&profiler; step(p, OFF, ENABLED))
CALL(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize,
     assert(p->numMetrics && *p->pMetricNames && p->maxNumOfRanges == 1 && p->maxNumRangeTreeNodes == 1);
     p->counterDataSize = 100; step(p, ENABLED, ENABLED))
CALL(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize,
     memset(p->pCounterData, 7, p->counterDataSize); step(p, ENABLED, ENABLED))
CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig,
     assert(p->range == CUPTI_UserRange && p->replayMode == CUPTI_UserReplay && p->pCounterDataImage[99] == 7);
     assert(p->maxRangesPerPass == 1 && p->numNestingLevels == 1 && p->minNestingLevel == 1);
     assert(p->passIndex == 0 && p->targetNestingLevel == 1 && p->counterDataImageSize == 100);
     CUpti_Profiler_Host_GetNumOfPasses_Params ask = {CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE};
     ask.configImageSize = p->configSize; ask.pConfigImage = (uint8_t *)p->pConfig;
     assert(real("cuptiProfilerHostGetNumOfPasses", &ask) == CUPTI_SUCCESS);
     passes_left = ranges_with_work = ask.numOfPasses; step(p, ENABLED, READY))
CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start, step(p, READY, STARTED))
CALL(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange, assert(*p->pRangeName); step(p, STARTED, IN_RANGE))
CALL(cuptiRangeProfilerPopRange, CUpti_RangeProfiler_PopRange, step(p, IN_RANGE, STARTED))
CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop, p->isAllPassSubmitted = !--passes_left; step(p, STARTED, READY))
CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData,
     assert(!passes_left && !ranges_with_work); step(p, READY, DECODED))
CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable, step(p, DECODED, OFF))
/* Each metric's value is the length of its name. */
CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues,
     assert(state == DECODED && p->rangeIndex == 0 && p->counterDataImageSize == 100 && p->pCounterDataImage[0] == 7);
     for (size_t i = 0; i < p->numMetrics; i++) p->pMetricValues[i] = strlen(p->ppMetricNames[i]))
/* clang-format on */

CUptiResult cuptiGetResultString(CUptiResult, const char **text) {
    *text = "a mock failure";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc given, void *data) {
    callback = given, callback_data = data;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enables, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
    assert(enables && domain == CUPTI_CB_DOMAIN_DRIVER_API);
    watched.insert(id);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
    watched.clear();
    return CUPTI_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *current) {
    *current = (CUcontext)&context;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
    *device = index;
    return CUDA_SUCCESS;
}

/* Hopper's. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
    *value = which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR         ? 2048
             : which == CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR        ? 32
             : which == CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR     ? 65536
             : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR ? 233472
             : which == CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK     ? 1024
                                                                                 : -1;
    return *value < 0 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *found, CUkernel given) {
    assert(given == (void *)&kernel);
    *found = (CUfunction)&function;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction given) {
    *value = which == CU_FUNC_ATTRIBUTE_NUM_REGS            ? 72
             : which == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES  ? 16
             : which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? 512
                                                            : -1;
    return given == (void *)&function ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* A library's call: one kernel, launched in each of the three ways. */
extern "C" void mock_work() {
    const char *symbol = "_ZN3cub12_GLOBAL__N_16reduceIfEEvPT_";
    cuLaunchKernel_params plain = {(CUfunction)&kernel, 2, 1, 1, 32, 1, 1};
    cuLaunchCooperativeKernel_params cooperative = {(CUfunction)&kernel, 3, 1, 1, 32, 1, 1};
    CUlaunchConfig config = {100, 10, 2, 16, 8, 2, 4096};
    cuLaunchKernelEx_params extended = {&config, (CUfunction)&kernel};
    call_back(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, symbol, &plain);
    call_back(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz, symbol, &extended);
    call_back(CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, symbol, &cooperative);
    ranges_with_work -= state == IN_RANGE;
}
