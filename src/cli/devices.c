/* gpubench devices */
#include "src/cli/commands.h"

#include "backends/driver.h"
#include "backends/nvrtc.h"
#include "base/terminal.h"
#include "src/records/json.h"

#include <stdio.h>
#include <stdlib.h>

static int count_devices(BackendId backend, Error *why) {
    int count = backend_count(backend, why);
    if (count && backend == BACKEND_CUDA)
        nvrtc_load(why);
    return count;
}

static void print_device(const DeviceInfo *info) {
    printf("  %d: %s (%s)\n     %d %s", info->index, info->name, info->is_gpu ? "gpu" : "cpu", info->units,
           info->is_gpu       ? "multiprocessors"
           : info->units == 1 ? "core"
                              : "cores");
    if (info->clock_mhz)
        printf(" at %d MHz", info->clock_mhz);
    printf(", %s of memory, %s of cache", label_bytes((double)info->memory_bytes).text,
           label_bytes((double)info->cache_bytes).text);
    if (info->backend != BACKEND_OPENCL)
        printf(", %s", isa_name(info->isa));
    if (info->max_block)
        printf("\n     blocks of up to %d threads and %s shared, buffers of up to %s%s", info->max_block,
               label_bytes((double)info->shared_bytes).text, label_bytes((double)info->max_buffer_bytes).text,
               info->has_fp64 ? "" : ", no fp64");
    printf("\n     %s%s%s\n", info->driver, info->id[0] ? ", " : "", info->id);
}

static json_t *json_known(uint64_t value) {
    return value ? json_integer((json_int_t)value) : json_null();
}

static json_t *json_device(const DeviceInfo *info) {
    return json_pack("{si so ss so so ss sb so so so so so so so}", "index", info->index, "name",
                     json_text(info->name), "kind", info->is_gpu ? "gpu" : "cpu", "id", json_text(info->id),
                     "driver", json_text(info->driver), "isa", isa_name(info->isa), "fp64", info->has_fp64,
                     "units", json_known((uint64_t)info->units), "clock_mhz",
                     json_known((uint64_t)info->clock_mhz), "memory_bytes", json_known(info->memory_bytes),
                     "max_buffer_bytes", json_known(size_min(info->max_buffer_bytes, info->memory_bytes)),
                     "cache_bytes", json_known(info->cache_bytes), "max_block",
                     json_known((uint64_t)info->max_block), "shared_bytes", json_known(info->shared_bytes));
}

static void print_json(void) {
    json_t *backends = json_array();
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++) {
        Error why = {0};
        json_t *devices = json_array();
        int count = count_devices(backend, &why);
        for (int index = 0; index < count; index++) {
            DeviceInfo info = backend_describe(backend, index);
            json_array_append_new(devices, json_device(&info));
        }
        json_array_append_new(backends,
                              json_pack("{ss sb so so}", "backend", backend_name(backend), "available",
                                        count > 0, "reason", json_text(why.text), "devices", devices));
    }
    json_t *root = json_pack("{so}", "backends", backends);
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

void devices_command(const Arguments *arguments, Error *error) {
    (void)error;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        backend_try_in_full(backend, &(Error){0});
    if (arguments_value(arguments, "json")) {
        print_json();
        return;
    }
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++) {
        Error why = {0};
        int count = count_devices(backend, &why);
        puts(backend_name(backend));
        for (int index = 0; index < count; index++) {
            DeviceInfo info = backend_describe(backend, index);
            print_device(&info);
        }
        if (!error_ok(&why))
            terminal_print(4, "  %s: %s", count ? "note" : "missing", why.text);
    }
}
