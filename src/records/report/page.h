/* What the report's sections share. */
#pragma once

#include "src/records/plot/figure.h"
#include "src/records/ratio.h"
#include "src/records/report/report.h"

#include <stdio.h>

/* The variants of one problem on one device, at all its sizes, in the files' order. */
typedef struct Ladder {
    const Row **rows;
    size_t count;
} Ladder;

typedef struct Page {
    FILE *file;
    const FilteredRows *filtered;
    RungFinder *rung_of;
    Ladder *ladders; /* by workload and problem, then device */
    size_t ladder_count;
    size_t repeat_count;
    bool has_several_hosts;
} Page;

/* page.c. `html` is our own markup, in which each %s is escaped text; it has no other conversions. */
void page_write(const Page *page, const char *html, ...);
/* Opens a table whose headings have | between them; one that starts with > is for numbers. */
void page_open_table(const Page *page, const char *headings);
void page_close_table(const Page *page);
void page_number_cell(const Page *page, double value, int decimals, const char *suffix);
/* With a mark for the row's warnings. `row` may be NULL. */
void page_time_cell(const Page *page, const Row *row);
void page_ratio_cell(const Page *page, Ratio ratio);
void page_rate_cell(const Page *page, const Row *row);
/* The workload, type and settings; and the backend and device. */
void page_problem(const Page *page, const Row *row);
void page_device(const Page *page, const Row *row);

/* repeats.c. Returns how many rows it dropped. */
size_t repeats_drop(FilteredRows *filtered);
/* ladders.c */
void ladders_sort(Page *page);
void ladders_write_summary(const Page *page);
void ladders_write_rungs(const Page *page);
/* end_to_end.c */
bool end_to_end_any(const Page *page);
void end_to_end_write(const Page *page);
/* sweeps.c */
void sweeps_write(const Page *page);
/* roofline.c */
void roofline_write(const Page *page);
bool rows_share_device(const Row *a, const Row *b);

/* chart.c: lines on log-log axes, as inline SVG with a legend. */
typedef struct Dot {
    double x, y; /* a y that is NAN leaves a gap */
    Label x_label;
} Dot;

typedef struct Curve {
    Text name;
    Role role;
    size_t style, repeat;
    Dot *dots; /* by rising x */
    size_t count;
} Curve;

typedef struct Chart {
    const char *x_title, *y_title;
    bool is_time, has_labelled_ticks; /* ticks are then at the dots, and not at powers of ten */
    Curve *curves;
    size_t count;
} Chart;

void chart_write(const Page *page, const Chart *chart);
void chart_write_legend(const Page *page, const Chart *chart);
void chart_free(Chart *chart);
