#include "src/records/table/figures.h"

#include "src/records/overlap.h"
#include "src/records/params.h"
#include "src/records/sharing.h"

#include <math.h>
#include <string.h>

enum { TIME = 7, RATIO = 13 };

static Label number(double value, int decimals, const char *suffix) {
    return isfinite(value) ? label_printf("%.*f%s", decimals, value, suffix) : label_printf("-");
}

Label figure_ratio(Ratio ratio) {
    return isfinite(ratio.value) ? ratio_label(ratio) : label_printf("-");
}

Label figure_share(double share) {
    return number(100 * share, share < 0.1, "%");
}

Label figure_time(double nanoseconds) {
    return isfinite(nanoseconds) ? label_time(nanoseconds) : label_printf("-");
}

static bool always(const TableRow *shown) {
    return shown != NULL;
}

static bool has_rate(const TableRow *shown) {
    return isfinite(shown->entry->row->rate);
}

static bool has_ceiling(const TableRow *shown) {
    return isfinite(shown->entry->row->of_peak);
}

static bool has_against(const TableRow *shown) {
    return shown->entry->against;
}

static bool has_step(const TableRow *shown) {
    return shown->entry->below && row_is_timed(shown->entry->row);
}

static bool has_library(const TableRow *shown) {
    return shown->library && shown->library != shown->entry->row && shown->library != shown->entry->against;
}

static bool has_ranks(const TableRow *shown) {
    return !params_have(shown->entry->row->params, "ranks", "");
}

static bool is_split(const TableRow *shown) {
    return row_is_split(shown->entry->row);
}

static bool is_end_to_end(const TableRow *shown) {
    return *shown->entry->row->pipeline && !is_split(shown) && !has_ranks(shown);
}

static bool has_unpipelined(const TableRow *shown) {
    return is_end_to_end(shown) && shown->unpipelined;
}

static bool has_stages(const TableRow *shown) {
    return is_end_to_end(shown) && isfinite(shown->entry->row->upload_ns);
}

static Label time_cell(const TableRow *shown) {
    return figure_time(shown->entry->row->median_ns);
}

static Label spread_cell(const TableRow *shown) {
    const Row *row = shown->entry->row;
    return number(row->samples > 1 ? 100 * (row->q3_ns - row->q1_ns) / row->median_ns : NAN, 1, "%");
}

static Label rate_cell(const TableRow *shown) {
    return has_rate(shown) ? label_figure(shown->entry->row->rate) : label_printf("-");
}

static Label ceiling_cell(const TableRow *shown) {
    return figure_share(shown->entry->row->of_peak);
}

static Label step_cell(const TableRow *shown) {
    return figure_ratio(entry_step(shown->entry));
}

static Label against_cell(const TableRow *shown) {
    return figure_ratio(entry_speedup(shown->entry));
}

static Label library_cell(const TableRow *shown) {
    return figure_ratio(ratio_of(shown->entry->row, shown->library));
}

static Label overlap_cell(const TableRow *shown) {
    return figure_ratio(ratio_of(shown->entry->row, shown->unpipelined));
}

static Label chunks_cell(const TableRow *shown) {
    return number(shown->entry->row->chunks, 0, "");
}

static Label upload_cell(const TableRow *shown) {
    return figure_time(shown->entry->row->upload_ns);
}

static Label compute_cell(const TableRow *shown) {
    return figure_time(shown->entry->row->compute_ns);
}

static Label download_cell(const TableRow *shown) {
    return figure_time(shown->entry->row->download_ns);
}

static Label exchange_cell(const TableRow *shown) {
    return figure_time(shown->entry->row->exchange_ns);
}

static Label limit_cell(const TableRow *shown) {
    const char *limit = overlap_limit(shown->entry->row);
    return label_printf("%s", limit ? limit : "compute");
}

static Label group_speedup_cell(const TableRow *shown) {
    return number(shown->entry->row->speedup, 2, "x");
}

static Label efficiency_cell(const TableRow *shown) {
    return number(100 * shown->entry->row->efficiency, 0, "%");
}

static Label shares_cell(const TableRow *shown) {
    Text shares = {0};
    sharing_append_shares(&shares, shown->entry->row, 3);
    Label label = label_printf("%s", text_string(&shares));
    text_free(&shares);
    return label;
}

static bool has_cycles(const TableRow *shown) {
    return isfinite(shown->entry->row->cycles);
}

static bool has_energy(const TableRow *shown) {
    return isfinite(shown->entry->row->joules);
}

static Label cycles_cell(const TableRow *shown) {
    return has_cycles(shown) ? label_figure(shown->entry->row->cycles) : label_printf("-");
}

static Label energy_cell(const TableRow *shown) {
    static const char *const units[] = {"J", "mJ", "uJ", "nJ"};
    double value = shown->entry->row->joules;
    size_t unit = 0;
    for (; value < 1 && unit + 1 < COUNT_OF(units); unit++)
        value *= 1000;
    return has_energy(shown) ? label_printf("%s %s", label_figure(value).text, units[unit])
                             : label_printf("-");
}

static Label watts_cell(const TableRow *shown) {
    return number(shown->entry->row->watts, 0, "");
}

/* The rate's unit, with joules in place of seconds. */
static Label work_per_joule_cell(const TableRow *shown) {
    const Row *row = shown->entry->row;
    double work = row->rate * row->median_ns / 1e9 / row->joules;
    return isfinite(work)
               ? label_printf("%s %.*s/J", label_figure(work).text, (int)strcspn(row->unit, "/"), row->unit)
               : label_printf("-");
}

/* How many transforms one run of the FFT makes, or NAN. */
static double transforms_of(const Row *row) {
    Shape shape;
    if (strcmp(row->workload, "fft") != 0 || !shape_parse(row->size, &shape, &(Error){0}))
        return NAN;
    bool has_height = shape.rank > 1 && !params_have(row->params, "dims", "1");
    return row->elements / (double)(shape.extent[0] * (has_height ? shape.extent[1] : 1));
}

/* Frames and signals come in streams, so their rate is counted too. */
static bool has_transforms(const TableRow *shown) {
    const Row *row = shown->entry->row;
    bool is_real = params_have(row->params, "op", "rfft") || params_have(row->params, "op", "irfft");
    return transforms_of(row) > (is_real ? 0 : 1);
}

static Label transforms_cell(const TableRow *shown) {
    double rate = transforms_of(shown->entry->row) / shown->entry->row->median_ns * 1e9;
    return isfinite(rate) ? label_figure(rate) : label_printf("-");
}

const FigureColumn figure_columns[] = {
    {"time", TIME, always, time_cell},
    {"cycles", 0, has_cycles, cycles_cell},
    {"spread", 0, always, spread_cell},
    {NULL, 7, has_rate, rate_cell},
    {"transforms/s", 0, has_transforms, transforms_cell},
    {"of ceiling", 0, has_ceiling, ceiling_cell},
    {"energy", TIME, has_energy, energy_cell},
    {"watts", 0, has_energy, watts_cell, true},
    {"per joule", RATIO, has_energy, work_per_joule_cell, true},
    {"step", RATIO - 2, has_step, step_cell},
    {"", RATIO, has_against, against_cell},
    {"vs library", RATIO, has_library, library_cell},
    {"speed-up", RATIO - 2, has_unpipelined, overlap_cell},
    {"chunks", 0, is_end_to_end, chunks_cell},
    {"upload", TIME, has_stages, upload_cell, true},
    {"compute", TIME, has_stages, compute_cell, true},
    {"download", TIME, has_stages, download_cell, true},
    {"limit", 8, is_end_to_end, limit_cell, true},
    {"speed-up", 0, is_split, group_speedup_cell},
    {"efficiency", 0, is_split, efficiency_cell},
    {"shares", 9, is_split, shares_cell},
    {"slowest", TIME, has_ranks, compute_cell},
    {"exchange", TIME, has_ranks, exchange_cell},
    {0},
};
