/* gpubench peak */
#include "src/cli/commands.h"

#include "base/memory.h"
#include "src/cli/select.h"
#include "src/measure/ceilings.h"

#include <math.h>
#include <stdio.h>

static const char *const titles[CEILING_COUNT] = {
    [CEILING_READ] = "memory read",         [CEILING_COPY] = "memory copy (read + write)",
    [CEILING_FMA_F32] = "f32 FMA",          [CEILING_FMA_F64] = "f64 FMA",
    [CEILING_TENSOR_BF16] = "bf16 tensor",  [CEILING_TENSOR_TF32] = "tf32 tensor",
    [CEILING_TENSOR_F64] = "f64 tensor",    [CEILING_UPLOAD] = "host link, up",
    [CEILING_DOWNLOAD] = "host link, down", [CEILING_DUPLEX] = "host link, both at once",
    [CEILING_LAUNCH] = "empty launch",
};

static void print_peak(const Peak *peak) {
    Label figure = peak->ceiling == CEILING_LAUNCH
                       ? label_time(1 / peak->rate)
                       : label_printf("%s %s", label_figure(peak->rate).text, peak->unit);
    printf("  %-27s %16s   %s\n", titles[peak->ceiling], figure.text, peak->probe.text);
}

static void measure_devices(const CaseList *list, uint64_t max_memory, Error *error) {
    Machine machine = {max_memory};
    Ceilings ceilings = {.host_bytes = memory_available() / 2};
    Error fault = {0};
    size_t measured = 0;
    for (const DeviceInfo *device = list->devices; device < list->devices + list->device_count; device++) {
        printf("%s%s:%d %s\n  %-27s %16s   best probe\n", device == list->devices ? "" : "\n",
               backend_name(device->backend), device->index, device->name, "ceiling", "measured");
        for (Ceiling ceiling = CEILING_READ; ceiling < CEILING_COUNT && stdout_flush(error); ceiling++) {
            const Peak *peak = ceilings_measure(&ceilings, &machine, device, ceiling);
            measured += !isnan(peak->rate);
            if (!isnan(peak->rate))
                print_peak(peak);
            if (!error_ok(&peak->fault))
                error_set(&fault, peak->fault.kind, "%s, %s: %s", backend_name(device->backend),
                          titles[ceiling], peak->fault.text);
        }
    }
    if (!error_ok(&fault))
        error_set(error, fault.kind, "%s", fault.text);
    if (!measured)
        error_set(error, ERROR_SYSTEM, "nothing could be measured");
    ceilings_free(&ceilings);
    machine_close(&machine);
}

void peak_command(const Arguments *arguments, Error *error) {
    Selection selection;
    CaseList list = {0};
    uint64_t max_memory = select_max_memory(arguments, error);
    if (select_from(arguments, PURPOSE_RUN, &selection, error) &&
        selection_devices(&selection, &list, error)) {
        Rehearsal rehearsal = {0};
        for (size_t i = 0; i < list.device_count; i++)
            rehearsal_add_probes(&rehearsal, &list.devices[i]);
        compile_ahead(arguments, &rehearsal);
        measure_devices(&list, max_memory, error);
    }
    cases_free(&list);
    selection_free(&selection);
}
