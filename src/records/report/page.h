/* What the report's parts share. */
#pragma once

#include "src/records/levels.h"
#include "src/records/markup.h"
#include "src/records/query/query.h"
#include "src/records/report/chart.h"
#include "src/records/report/report.h"

#define FIELDS_OF_DEVICE "backend machine device_index"

typedef struct Section {
    const char *workload;
    RowGroup timed;        /* its `ok` rows that have a time; at least one */
    const Entry *headline; /* the one of them that stands for the workload */
    Label anchor;
} Section;

typedef struct Page {
    FILE *file;
    const ReportRequest *request;
    RowGroup cases;  /* each once, with no node check's */
    RowGroup checks; /* the node check's rows */
    size_t repeat_count;
    const Trend *trend; /* NULL unless the rows are a history */
    Section *sections;
    size_t section_count;
    bool has_several_hosts;
    bool has_several_models; /* of device, under one backend on one host */
} Page;

/* page.c */
/* Copies of the entries that pass. Free `entries`. */
RowGroup rows_keep(RowGroup rows, bool (*passes)(const Row *row));
/* Also its class in the style sheet. */
const char *grade_name(Grade grade);

/* Appends where the row ran, in as few words as the page allows: "cuda", "openmp on node7". */
void page_append_place(Text *text, const Page *page, const Row *row);
/* Appends the entry's values of `fields`, less those that the page gives elsewhere or that say nothing. */
void page_append_name(Text *text, const Page *page, const Entry *entry, const Words *fields);
/* The same, for what the rows have in common apart from `except`. */
void page_append_shared(Text *text, const Page *page, RowGroup rows, const char *except);
/* Such as cuda:0. */
Label page_device_label(const Row *row);
/* Whether people would ask for its rate, and not its time. */
bool page_shows_rate(const Row *row);
/* Such as 4650 GB/s, or else the time. */
Label page_rate_label(const Row *row);

/* Opens a table whose headings have | between them. One that starts with > is for numbers, and one that
 * starts with ~ is for numbers that a phone has no room for. */
void page_open_table(const Page *page, const char *class_name, const char *headings);
void page_close_table(const Page *page);
/* Both with a mark for the row's warnings. `row` may be NULL. */
void page_open_measured_cell(const Page *page, const Row *row);
void page_time_cell(const Page *page, const Row *row);
/* `is_judged` colours a win or a loss. */
void page_ratio(const Page *page, Ratio ratio, bool is_judged);
/* `share` is from 0 to 1, or NAN for no bar. The row gives the colour. */
void page_bar(const Page *page, double share, const Row *row);
void page_figure(const Page *page, const char *title, const char *detail, const Chart *chart);

/* snapshot.c: one row for each case, so that every part of the page shows the same time for it. */
bool snapshot_is_history(const Trend *trend);
RowGroup snapshot_of_history(const Trend *trend);
RowGroup snapshot_of_repeats(RowGroup rows);

/* setting.c. The details are the hosts, their processors, the dates, and any --where. */
void setting_append_title(Text *text, const Page *page);
void setting_append_details(Text *text, const Page *page);

/* findings.c: the first screen. */
typedef struct Remark {
    Text text;
    const char *anchor; /* of the part that has the details, or NULL */
    Grade grade;
} Remark;

typedef struct Remarks {
    Remark *items;
    size_t count;
} Remarks;

Text *remarks_add(Remarks *remarks, Grade grade, const char *anchor);
void findings_write(const Page *page);
/* As text, to stdout. */
void findings_print(const Page *page);

/* headline.c */
typedef struct Standing {
    const Entry *entry;
    const Row *library,
        *base; /* the second is --against, or else the foot of the ladder; either may be NULL */
    /* Every `tuned` case on the entry's device against its library. */
    Ratio mean;
    size_t compared;
    const Entry *worst;
    Ratio worst_ratio;
} Standing;

const Entry *headline_choose(RowGroup timed);
Standing headline_standing(const Section *section, const Entry *entry);

/* For qsort, on entries: the rungs from the foot up, then the user's own, then the libraries. */
int ladders_compare_rungs(const void *left, const void *right);

/* hierarchy.c: from one device's rows, at its most threads. */
Levels hierarchy_find(RowGroup rows);

/* The parts of a workload's section. */
void hierarchy_write(const Page *page, const Section *section);
void ladders_write_main(const Page *page, const Section *section);
void ladders_write_devices(const Page *page, const Section *section);
void ladders_write_others(const Page *page, const Section *section);
void ladders_write_cases(const Page *page, const Section *section);
void sweeps_write(const Page *page, const Section *section);
void end_to_end_write(const Page *page, const Section *section);

/* The page's other parts. Each writes nothing if it has nothing to show. */
void fleet_write(const Page *page);
void burn_in_write(const Page *page);
void over_time_write(const Page *page);
void machines_write_comparison(const Page *page);
void machines_write_list(const Page *page);
void roofline_write(const Page *page);
void notes_write_failures(const Page *page);
void notes_write_doubts(const Page *page);

/* What those parts add to the findings. */
void fleet_remark(const Page *page, Remarks *remarks);
void over_time_remark(const Page *page, Remarks *remarks);
void machines_remark(const Page *page, Remarks *remarks);
void notes_remark_failures(const Page *page, Remarks *remarks);
void notes_remark_doubts(const Page *page, Remarks *remarks);
