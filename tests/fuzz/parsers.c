/* Every parser that is our own, and what reads its results. scripts/fuzz runs this. */
#include "tests/fuzz/parsers.h"

#include "base/array.h"
#include "base/memory.h"
#include "bench/user/user.h"
#include "src/records/export.h"
#include "src/records/gate/gate.h"
#include "src/records/report/report.h"
#include "src/tune/tune.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void read_size(const char *text) {
    Shape shape, again;
    if (shape_parse(text, &shape, &(Error){0}) &&
        (!shape_parse(label_shape(shape).text, &again, &(Error){0}) ||
         memcmp(shape.extent, again.extent, (size_t)shape.rank * sizeof(uint64_t)) != 0))
        abort();
}

static void read_duration(const char *text) {
    double seconds, again;
    if (duration_parse(text, 1e6, &seconds) &&
        (!duration_parse(label_printf("%.17gs", seconds).text, 1e6, &again) || again != seconds))
        abort();
}

/* Under a name, so that it can include itself. */
static void read_kernels(const char *path) {
    UserCode code = {.path = "self.cl"};
    unlink(code.path);
    if (symlink(path, code.path) != 0)
        return;
    user_read_kernels(&code, &(Error){0});
    free((void *)code.kernels->source);
    free((void *)code.kernels);
}

static void read_array(const char *path, const char *column) {
    Array array = {0}, converted = {0};
    if (array_read_or_image(path, column, &array, &(Error){0}))
        array_convert(&array, TYPE_F32, &converted, &(Error){0});
    array_free(&array);
    array_free(&converted);
}

static const char *no_summary(const char *workload) {
    (void)workload;
    return "";
}

/* The page has most that reads rows: speed-ups, tables, charts and trends. */
static void write_report(char *path) {
    FilteredRows rows = {0};
    if ((!access("null.html", F_OK) || !symlink("/dev/null", "null.html")) &&
        filtered_rows_load(&(Words){&path, 1}, NULL, &rows, &(Error){0}))
        report_write(&rows, &(ReportRequest){"null.html", .summary_of = no_summary}, &(Error){0});
    filtered_rows_free(&rows);
}

static void read_results(char *path) {
    Results results;
    if (!reader_read(path, &results, &(Error){0}))
        return;
    FILE *sink = fopen("/dev/null", "w");
    Results half = {results.rows, (results.count + 1) / 2};
    Comparison comparison;
    if (sink && gate_compare(&half, &results, &(Rules){.is_relative = results.count % 2, .looks = 1},
                             &comparison, &(Error){0}))
        for (GateFormat format = GATE_TABLE; format <= GATE_JUNIT; format++)
            gate_print(&comparison, format, sink);
    if (sink) {
        comparison_free(&comparison);
        export_write(export_find("google", &(Error){0}), "", &results, sink, &(Error){0});
        fclose(sink);
    }
    write_report(path);
    results_free(&results);
}

/* `tune` rewrites a table that it adds to, so one that is accepted must come back whole. */
static void read_tuning(const char *path) {
    Tuning tuning = {0}, again = {0};
    if (tuning_read(path, &tuning, &(Error){0}) && tuning_write("again.json", &tuning, NULL, &(Error){0}) &&
        (!tuning_read("again.json", &again, &(Error){0}) || again.count != tuning.count))
        abort();
    tuning_free(&tuning);
    tuning_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int file = size ? memfd_create("input", 0) : -1;
    if (file < 0)
        return 0;
    Label path = label_printf("/proc/self/fd/%d", file);
    char *text = memcpy(memory_new(size, 1), data + 1, size - 1);
    if (write(file, data + 1, size - 1) < 0 || data[0] == 's')
        read_size(text);
    else if (data[0] == 'd')
        read_duration(text);
    else if (data[0] == 'w')
        declarations_read(text);
    else if (data[0] == 'k')
        read_kernels(path.text);
    else if (data[0] == 'r')
        read_results(path.text);
    else if (data[0] == 't')
        read_tuning(path.text);
    else
        read_array(path.text, data[0] == 'c' ? "2" : data[0] == 'n' ? "mass" : NULL);
    free(text);
    close(file);
    return 0;
}
