/* What a plot shows, apart from how it looks: panels, each with series of points. */
#pragma once

#include "src/records/plot/plot.h"
#include "src/records/query/query.h"

enum { FIGURE_PANEL_LIMIT = 64, PANEL_SERIES_LIMIT = 60, PANEL_CHART_LIMIT = 2 };

typedef struct Point {
    double x; /* NAN for a bar, and for a case that the swept setting does not apply to */
    const Row *row;
} Point;

typedef enum Role { ROLE_RUNG, ROLE_TUNED, ROLE_LIBRARY, ROLE_CEILING } Role;

typedef struct Series {
    const char *variant; /* NULL for a ceiling */
    char *detail;        /* the settings that tell it from the variant's other series */
    Role role;
    size_t style;  /* a variant's number within its role, the same in every panel */
    size_t repeat; /* numbers the panel's details, where a variant has several */
    Point *points; /* by rising x */
    size_t count;
} Series;

/* One workload on one device: a chart for each y column, side by side. */
typedef struct Panel {
    Entry *entries;
    size_t entry_count;
    const char *x; /* a field; NULL draws bars */
    const Column *y[PANEL_CHART_LIMIT];
    size_t chart_count;
    bool is_split_by_shape; /* two sizes fall on one x, so each series has shapes of one proportion */
    Text shared;            /* the settings common to all its series */
    Series *series;
    size_t series_count;
    size_t replaced; /* rows that a later row of the same case took the place of */
} Panel;

typedef struct Figure {
    Panel *panels;
    size_t count;
    Results derived;
} Figure;

/* Borrows from the rows and the request. Failure is ERROR_USAGE; free the figure in either case. */
bool figure_build(const FilteredRows *filtered, const PlotRequest *request, Figure *figure, Error *error);
void figure_free(Figure *figure);

/* derived.c: makes rows that draw what no one case shows: the stages of the best end-to-end run, the GPU
 * against the CPU, and a device group's efficiency and shares. Gives an entry for each; free them. */
Entry *derived_make(const FilteredRows *filtered, Results *derived);

/* Sorts the panel's entries into series, given its x. */
bool series_build(Panel *panel, Error *error);
/* Appends a series for each different ceiling among the panel's series. */
void series_add_ceilings(Panel *panel);

/* names.c. The caller frees each Text. */
Text panel_title(const Panel *panel);
Text panel_subtitle(const Panel *panel);
Text series_name(const Panel *panel, const Series *series);
/* The status that kept every point of the series from being measured, or NULL. */
const char *series_failure(const Series *series);

/* What a row measured in this column: NAN unless it is `ok` and the value suits a log axis. */
double figure_value(const Row *row, const Column *y);
/* What the row would have measured at its device's ceiling, or NAN. */
double figure_ceiling(const Row *row, const Column *y);
