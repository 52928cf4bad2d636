#include "src/cli/check_progress.h"

#include "base/system.h"
#include "src/records/utf8.h"

#include <math.h>
#include <unistd.h>

enum { LINE_LIMIT = 500 };

CheckProgress check_progress_start(Writer *writer, bool forced) {
    bool on_terminal = isatty(STDERR_FILENO);
    return (CheckProgress){on_terminal,
                           .period_ns = on_terminal ? 0.2e9
                                        : forced    ? 1e9
                                                    : 60e9,
                           .last_line_ns = on_terminal || forced ? -INFINITY : system_now_ns(),
                           writer,
                           .latest = row_empty(),
                           .is_stale = true};
}

static void wipe(CheckProgress *progress) {
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}

static void append_reading(Text *line, double value, const char *unit) {
    if (!isnan(value))
        text_append(line, ", %s %s",
                    value < 100 && value != round(value) ? label_figure(value).text
                                                         : label_printf("%.0f", value).text,
                    unit);
}

static void tell(void *context, const char *doing, double left_ns) {
    CheckProgress *progress = context;
    if (system_now_ns() - progress->last_line_ns < progress->period_ns)
        return;
    progress->last_line_ns = system_now_ns();
    Text line = {0};
    text_append(&line, "%s: %s left", doing, label_duration(ceil(left_ns / 1e9)).text);
    append_reading(&line, progress->latest.rate, "GFLOP/s");
    append_reading(&line, progress->latest.clock_mhz, "MHz");
    append_reading(&line, progress->latest.celsius, "C");
    append_reading(&line, progress->latest.watts, "W");
    if (progress->faulty.count)
        text_append(&line, ", %zu FAULTY", progress->faulty.count);
    wipe(progress);
    fprintf(stderr, "%s%s", line.data, progress->on_terminal ? "" : "\n");
    progress->is_drawn = progress->on_terminal;
    progress->is_stale = true;
    text_free(&line);
}

/* Once for each device, and at once: nobody should wait an hour to hear of it. */
static void print_fault(CheckProgress *progress, const Row *row) {
    Text device = {0}, line = {0};
    text_append(&device, "%s %s:%.0f", row->host, row->backend, row->device_index);
    if (!words_contain(&progress->faulty, device.data)) {
        words_add(&progress->faulty, device.data);
        text_append(&device, ", after %s: %s", label_duration(row->elapsed_s).text, row->reason);
        utf8_append_printable(&line, device.data, LINE_LIMIT);
        wipe(progress);
        fprintf(stderr, "gpubench: wrong answer on %s\n", line.data);
    }
    text_free(&device);
    text_free(&line);
}

static void add_point(void *context, const Row *row) {
    CheckProgress *progress = context;
    /* A pipe could not take back a row that says that the check is unfinished. */
    bool is_written = progress->writer && (row_is_timeline(row) || writer_is_file(progress->writer));
    if (is_written && error_ok(&progress->write_failure) &&
        !writer_add(progress->writer, row, &progress->write_failure)) {
        wipe(progress);
        fprintf(stderr, "gpubench: warning: the check goes on, but %s\n", progress->write_failure.text);
    }
    if (!row_is_timeline(row))
        return;
    if (progress->is_stale || row->rate < progress->latest.rate)
        progress->latest = *row;
    progress->is_stale = false;
    if (row->status == STATUS_WRONG)
        print_fault(progress, row);
}

CheckObserver check_progress_observer(CheckProgress *progress) {
    return (CheckObserver){progress, tell, add_point};
}

void check_progress_end(CheckProgress *progress) {
    wipe(progress);
    words_free(&progress->faulty);
}
