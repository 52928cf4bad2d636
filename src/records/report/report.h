/* The report: one HTML page that needs no network, no script and no gnuplot. */
#pragma once

#include "src/records/query/filtered_rows.h"
#include "src/records/trend/trend.h"

/* From best to worst. */
typedef enum Grade { GRADE_NONE, GRADE_PASS, GRADE_WARN, GRADE_FAIL } Grade;

/* What the node check says of one test, or with no `row` of the evidence that a device lacks. */
typedef struct FleetFinding {
    const Row *row;
    Grade grade;
    const char *reason;
} FleetFinding;

/* One device in one check, or the node itself. */
typedef struct FleetSubject {
    const Row *row; /* any of its rows */
    bool is_node;
    Grade grade;
    FleetFinding *findings;
    size_t count;
} FleetSubject;

/* The node check's judgement, which this layer cannot make. A host's subjects lie together. */
typedef struct Fleet {
    FleetSubject *subjects;
    size_t count;
    Grade of_count; /* of its nodes, against how many were expected */
    const char *count_reason;
} Fleet;

typedef struct ReportRequest {
    const char *output;
    const char *against; /* as it was given, if the entries have their speed-ups; else NULL */
    const Words *where;  /* may be NULL */
    Fleet fleet;         /* of the node check's rows */
    const Trend *trend;  /* NULL to find one, if the rows are a history */
    const char *(*summary_of)(const char *workload); /* gives "" if it has none */
    bool prints_findings;                            /* to stdout */
} ReportRequest;

/* Both write atomically. Too many cases are ERROR_USAGE. */
bool report_write(const FilteredRows *filtered, const ReportRequest *request, Error *error);
/* An SVG picture with a chart for each case, those that changed first. */
bool report_draw_trend(const Trend *trend, const char *output, Error *error);
