/* gpubench peak */
#include "src/cli/commands.h"

#include "base/memory.h"
#include "src/cli/files.h"
#include "src/cli/select.h"
#include "src/measure/ceilings.h"
#include "src/measure/hierarchy.h"
#include "src/records/table/level_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *variant, *title;
} names[CEILING_COUNT] = {
    [CEILING_READ] = {"memory-read", "memory read"},
    [CEILING_COPY] = {"memory-copy", "memory copy (read + write)"},
    [CEILING_FMA_F32] = {"f32-fma", "f32 FMA"},
    [CEILING_FMA_F64] = {"f64-fma", "f64 FMA"},
    [CEILING_TENSOR_BF16] = {"bf16-tensor", "bf16 tensor"},
    [CEILING_TENSOR_TF32] = {"tf32-tensor", "tf32 tensor"},
    [CEILING_TENSOR_F16] = {"f16-tensor", "f16 tensor"},
    [CEILING_TENSOR_E4M3] = {"e4m3-tensor", "e4m3 tensor"},
    [CEILING_TENSOR_I8] = {"i8-tensor", "i8 tensor"},
    [CEILING_TENSOR_F64] = {"f64-tensor", "f64 tensor"},
    [CEILING_UPLOAD] = {"link-up", "host link, up"},
    [CEILING_DOWNLOAD] = {"link-down", "host link, down"},
    [CEILING_DUPLEX] = {"link-both", "host link, both at once"},
    [CEILING_LAUNCH] = {"launch", "empty launch"},
};

/* A probe's size depends on what is free, so a row gives the time of a fixed amount, and any two files
 * compare.
 */
static const double ROW_AMOUNT = 1 << 30;

typedef struct Survey {
    Machine machine;
    Ceilings ceilings;
    Writer *writer; /* or NULL */
    bool has_table;
    size_t measured;
    Error fault;
} Survey;

static void write_row(const Survey *survey, const DeviceInfo *device, Row row, const char *variant,
                      double amount, const char *answer, Error *error) {
    double scale = amount / row.rate / row.median_ns;
    Label size = label_printf("%.0f", amount);
    Text rounds = {0};
    for (char *rest = (char *)row.rounds_ns; *rest;)
        text_append_item(&rounds, " ",
                         label_printf("%.*f", amount > 1 ? 0 : 4, scale * strtod(rest, &rest)).text);
    row.workload = "peak";
    row.variant = variant;
    /* The best probe may have run on the same hardware through another backend. */
    if (strcmp(row.backend, backend_name(device->backend)) != 0)
        row.threads = NAN;
    row.backend = backend_name(device->backend);
    row.device = device->name;
    row.device_index = device->index;
    row.driver = device->driver;
    row.type = type_name(TYPE_BYTE);
    row.size = size.text;
    row.elements = amount;
    row.median_ns *= scale, row.min_ns *= scale, row.q1_ns *= scale, row.q3_ns *= scale;
    row.rounds_ns = text_string(&rounds);
    row.params = row.flags = row.library = row.config = "";
    row.bytes = row.setup_ns = NAN;
    row.answer = answer;
    if (survey->writer && error_ok(error))
        writer_add(survey->writer, &row, error);
    text_free(&rounds);
}

static void measure_ceiling(Survey *survey, const DeviceInfo *device, Ceiling ceiling, Error *error) {
    const Peak *peak = ceilings_measure(&survey->ceilings, &survey->machine, device, ceiling);
    if (!error_ok(&peak->fault))
        error_set(&survey->fault, peak->fault.kind, "%s, %s: %s", backend_name(device->backend),
                  names[ceiling].title, peak->fault.text);
    if (isnan(peak->rate))
        return;
    survey->measured++;
    Row row = peak->best.rows[0];
    bool is_launch = ceiling == CEILING_LAUNCH;
    Label figure = is_launch ? label_time(1 / peak->rate)
                             : label_printf("%s %s", label_figure(peak->rate).text, row.unit);
    if (survey->has_table)
        printf("  %-27s %16s   %s\n", names[ceiling].title, figure.text, peak->probe.text);
    row.unit = is_launch ? "Glaunch/s" : row.unit;
    write_row(survey, device, row, names[ceiling].variant, is_launch ? 1 : ROW_AMOUNT,
              label_printf("probe=%s", peak->probe.text).text, error);
}

static void write_level(const Survey *survey, const DeviceInfo *device, const Level *level, Error *error) {
    Label name = level->name,
          size = isnan(level->bytes) ? (Label){""} : label_printf("bytes=%.0f", level->bytes);
    for (char *blank; (blank = strchr(name.text, ' '));)
        *blank = '-';
    write_row(survey, device, *level->latency, label_printf("%s-latency", name.text).text, 1, size.text,
              error);
    if (level->bandwidth && !level->is_memory)
        write_row(survey, device, *level->bandwidth, label_printf("%s-read", name.text).text, ROW_AMOUNT,
                  size.text, error);
}

static void measure_levels(Survey *survey, const DeviceInfo *device, Error *error) {
    Results rows = {0};
    Levels levels = hierarchy_measure(device, survey->machine.max_memory, &rows, &survey->fault);
    for (Level *level = levels.items; level < levels.items + levels.count; level++) {
        write_level(survey, device, level, error);
        if (level->is_memory)
            level->bandwidth =
                ceilings_measure(&survey->ceilings, &survey->machine, device, CEILING_READ)->best.rows;
    }
    if (survey->has_table && levels.count) {
        putchar('\n');
        level_table_print(TABLE_TEXT, &levels);
    }
    results_free(&rows);
}

static void measure_devices(Survey *survey, const CaseList *list, Error *error) {
    for (const DeviceInfo *device = list->devices; device < list->devices + list->device_count; device++) {
        if (survey->has_table)
            printf("%s%s:%d %s\n  %-27s %16s   best probe\n", device == list->devices ? "" : "\n",
                   backend_name(device->backend), device->index, device->name, "ceiling", "measured");
        for (Ceiling ceiling = CEILING_READ;
             ceiling < CEILING_COUNT && stdout_flush(error) && error_ok(error); ceiling++)
            measure_ceiling(survey, device, ceiling, error);
        if (error_ok(error))
            measure_levels(survey, device, error);
    }
    if (!error_ok(&survey->fault))
        error_set(error, survey->fault.kind, "%s", survey->fault.text);
    if (!survey->measured)
        error_set(error, ERROR_SYSTEM, "nothing could be measured");
}

void peak_command(const Arguments *arguments, Error *error) {
    Selection selection;
    CaseList list = {0};
    Files files = {0};
    const char *csv = arguments_value(arguments, "csv");
    Survey survey = {{select_max_memory(arguments, error)},
                     {.host_bytes = memory_available() / 2},
                     .has_table = !csv || strcmp(csv, "-") != 0};
    if (select_from(arguments, PURPOSE_RUN, &selection, error))
        survey.writer = files_open_writer(&files, "csv", csv, error);
    if (error_ok(error) && selection_devices(&selection, &list, error)) {
        Rehearsal rehearsal = {0};
        for (size_t i = 0; i < list.device_count; i++)
            rehearsal_add_probes(&rehearsal, &list.devices[i]);
        compile_ahead(arguments, &rehearsal);
        measure_devices(&survey, &list, error);
    }
    writer_close(survey.writer, error);
    files_release(&files);
    ceilings_free(&survey.ceilings);
    machine_close(&survey.machine);
    cases_free(&list);
    selection_free(&selection);
}
