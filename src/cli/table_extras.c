/* What the table adds for end-to-end runs, device groups and ranks. */
#include "src/cli/table.h"

#include "base/memory.h"
#include "src/measure/fixture/kind.h"
#include "src/records/overlap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_time(const Row *row, const char *heading, double nanoseconds) {
    printf(" %9s", !row ? heading : isnan(nanoseconds) ? "-" : label_time(nanoseconds).text);
}

static void print_stages(const Group *group, const Row rows[], const Row *row) {
    Row shown = row ? *row : row_empty();
    const Row *baseline = row ? overlap_baseline(row, rows, group->case_count) : NULL;
    table_print_ratio(row ? NULL : "speed-up", ratio_of(row, baseline));
    printf(" %6s", !row ? "chunks" : table_number(row->chunks, 0, "").text);
    if (ON_KERNELS & 1 << group->device->backend) {
        print_time(row, "upload", shown.upload_ns);
        print_time(row, "compute", shown.compute_ns);
        print_time(row, "download", shown.download_ns);
    }
    printf(" %-8s", !row ? "limit" : overlap_limit(row) ? overlap_limit(row) : "compute");
}

static void print_shares(int devices, const Row *row) {
    printf(" %8s %10s ", !row ? "speed-up" : table_number(row->speedup, 2, "x").text,
           !row ? "efficiency" : table_number(100 * row->efficiency, 0, "%").text);
    Text shares = {0};
    char *rest = row ? (char *)row->shares : "";
    while (*rest)
        text_append(&shares, "%4.0f%%", 100 * strtod(rest, &rest));
    printf("%*s", devices > 1 ? 5 * devices : 6, row ? text_string(&shares) : "shares");
    text_free(&shares);
}

void table_print_extras(const Group *group, const Row rows[], const Row *row) {
    switch (group->kind->breakdown) {
    case BREAKDOWN_NONE:
        break;
    case BREAKDOWN_STAGES:
        print_stages(group, rows, row);
        break;
    case BREAKDOWN_SHARES:
        print_shares(group_device_count(group), row);
        break;
    case BREAKDOWN_EXCHANGE:
        print_time(row, "slowest", row ? row->compute_ns : 0);
        print_time(row, "exchange", row ? row->exchange_ns : 0);
        break;
    }
}

void table_print_verdicts(const Row rows[], size_t count) {
    const Row **all = memory_new(count, sizeof(const Row *));
    for (size_t i = 0; i < count; i++)
        all[i] = &rows[i];
    size_t race_count;
    Race *races = overlap_races(all, count, &race_count);
    for (size_t i = 0; i < race_count; i++) {
        Text text = {0};
        race_name(&text, &races[i]);
        text_append(&text, ": ");
        race_verdict(&text, &races[i]);
        text_make_printable(text.data);
        printf("%sVerdict for %s\n", i ? "" : "\n", text.data);
        text_free(&text);
    }
    overlap_free_races(races, race_count);
    free(all);
}
