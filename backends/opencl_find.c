/* The OpenCL backend's list of devices: those of all platforms, GPUs first. */
#include "backends/opencl_shared.h"

#include "backends/nvml.h"
#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_PLATFORMS = 16,
    MOST_DEVICES = 64,
    DEVICE_UUID_KHR = 0x106a,
    DEVICE_KERNEL_EXEC_TIMEOUT_NV = 0x4005
};

static const char POCL_NAME[] = "Portable Computing Language";

static struct {
    bool listed;
    int count;
    cl_device_id devices[MOST_DEVICES];
    Error unusable, empty; /* why a platform's devices are left out; the first platform that has none */
} found;

/* Drivers answer in 4 or 8 bytes; both read right into a zeroed little-endian word. */
static uint64_t query_number(cl_device_id device, cl_device_info what) {
    uint64_t value = 0;
    return clGetDeviceInfo(device, what, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

static void query_text(cl_device_id device, cl_device_info what, char *text, size_t size) {
    char whole[1024] = "";
    clGetDeviceInfo(device, what, sizeof whole - 1, whole, NULL);
    size_t length = strlen(whole);
    while (length && whole[length - 1] == ' ')
        whole[--length] = '\0';
    snprintf(text, size, "%s", whole + strspn(whole, " "));
    text_make_printable(text);
}

static bool is_gpu(cl_device_id device) {
    /* A simulator claims every type. */
    return (query_number(device, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) ==
           CL_DEVICE_TYPE_GPU;
}

/* PoCL compiles in its cache folder. If it cannot make that it has no device, and if it cannot write there
 * every kernel fails with no message. */
static bool pocl_has_cache(bool has_devices, Error *why) {
    const char *own = getenv("POCL_CACHE_DIR"), *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    Text folder = {0};
    if (own)
        text_append(&folder, "%s", own);
    else if (cache && *cache)
        text_append(&folder, "%s/pocl/kcache", cache);
    else
        text_append(&folder, "%s%s/pocl/kcache", home ? home : "/tmp", home ? "/.cache" : "");
    /* A folder that is not there is one that PoCL could not make, or else one that it does not use. */
    bool has_cache = access(folder.data, W_OK | X_OK) == 0 || (errno == ENOENT && has_devices);
    if (!has_cache)
        error_set(
            why, ERROR_LIMIT,
            "PoCL cannot write to its cache folder, %s; set POCL_CACHE_DIR to a folder that you can write to",
            folder.data);
    text_free(&folder);
    return has_cache;
}

static void list_platform(cl_platform_id platform, bool gpus) {
    char name[128] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    text_make_printable(name);
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    if (strcmp(name, POCL_NAME) == 0 && !pocl_has_cache(status == CL_SUCCESS, &found.unusable))
        return;
    if (status != CL_SUCCESS) {
        error_set(&found.empty, ERROR_SYSTEM, "the driver '%s' is installed, but %s%s", name,
                  status == CL_DEVICE_NOT_FOUND ? "finds no device"
                                                : label_printf("fails with error %d", status).text,
                  memory_limit_label().text);
        return;
    }
    for (cl_uint d = 0; d < count && d < MOST_DEVICES && found.count < MOST_DEVICES; d++) {
        if (!query_number(devices[d], CL_DEVICE_COMPILER_AVAILABLE))
            error_set(&found.empty, ERROR_SYSTEM, "the driver '%s' is installed, but has no compiler", name);
        else if (is_gpu(devices[d]) == gpus)
            found.devices[found.count++] = devices[d];
    }
}

static void list_devices(void) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (cl_uint p = 0; p < count && p < MOST_PLATFORMS; p++)
            list_platform(platforms[p], pass == 0);
    found.listed = true;
}

bool opencl_is_nvidia(cl_device_id device) {
    return query_number(device, CL_DEVICE_VENDOR_ID) == VENDOR_NVIDIA;
}

bool opencl_is_pocl(cl_device_id device) {
    cl_platform_id platform = NULL;
    char name[128] = "";
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return strcmp(name, POCL_NAME) == 0;
}

/* Container runtimes mount NVIDIA's OpenCL library, but often not the file that tells the loader of it. */
static bool nvidia_library_is_hidden(void) {
    static const char library[] = "libnvidia-opencl.so.1";
    for (int i = 0; i < found.count; i++)
        if (opencl_is_nvidia(found.devices[i]))
            return false;
    static int hidden = -1; /* asked once, since asking loads the library */
    if (hidden < 0)
        hidden = !dlopen(library, RTLD_LAZY | RTLD_NOLOAD) && dlopen(library, RTLD_LAZY);
    return hidden;
}

int opencl_count(Error *why) {
    if (!found.listed)
        list_devices();
    if (nvidia_library_is_hidden())
        error_set(why, ERROR_SYSTEM,
                  "NVIDIA's OpenCL library is here, but no ICD file names it; to use the GPU, run: mkdir -p "
                  "~/icd && "
                  "echo libnvidia-opencl.so.1 > ~/icd/nvidia.icd && export OCL_ICD_VENDORS=~/icd/");
    else if (!error_ok(&found.unusable))
        error_set(why, ERROR_LIMIT, "%s", found.unusable.text);
    else if (!found.count && !error_ok(&found.empty))
        error_set(why, ERROR_SYSTEM, "%s; check the driver's settings and your access to the device",
                  found.empty.text);
    else if (!found.count)
        error_set(why, ERROR_SYSTEM,
                  "no platform; install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU");
    return found.count;
}

cl_device_id opencl_device_id(int index) {
    return found.devices[index];
}

void opencl_describe(int index, DeviceInfo *info) {
    cl_device_id device = found.devices[index];
    query_text(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    char driver[64], version[64];
    query_text(device, CL_DRIVER_VERSION, driver, sizeof driver);
    query_text(device, CL_DEVICE_VERSION, version, sizeof version);
    snprintf(info->driver, sizeof info->driver, "%s, %s", driver, version);
    info->is_gpu = is_gpu(device);
    unsigned char uuid[16];
    if (info->is_gpu && clGetDeviceInfo(device, DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        nvml_format_uuid(uuid, info->id);
    info->vendor = (uint32_t)query_number(device, CL_DEVICE_VENDOR_ID);
    info->platform = query_number(device, CL_DEVICE_PLATFORM);
    info->has_watchdog = opencl_is_nvidia(device) && query_number(device, DEVICE_KERNEL_EXEC_TIMEOUT_NV);
    info->has_fp64 = query_number(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    info->uses_host_memory = !info->is_gpu || query_number(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    info->units = (int)query_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    size_t extents[16] = {0};
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents, NULL);
    info->max_block = (int)size_min(query_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), extents[0]);
    info->clock_mhz = (int)query_number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    info->shared_bytes = query_number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    info->cache_bytes = query_number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    info->memory_bytes = query_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = query_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->alignment = size_max(query_number(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 16);
}
