/* What a plot shows, apart from how it looks: panels, each with series of points. */
#pragma once

#include "src/records/plot/plot.h"
#include "src/records/query/query.h"

enum { FIGURE_PANEL_LIMIT = 240, PANEL_CHART_LIMIT = 2 };

typedef struct Point {
    double x; /* NAN for a bar, and for a case that the swept setting does not apply to */
    const Entry *entry;
} Point;

typedef enum Role { ROLE_RUNG, ROLE_TUNED, ROLE_LIBRARY, ROLE_CEILING } Role;

typedef struct Series {
    char *lead;   /* its variant, or its value of --series; NULL for a ceiling */
    char *detail; /* the settings that tell it from other series with that lead */
    Role role;
    size_t style;  /* a lead's number within its role, the same in every panel */
    size_t repeat; /* numbers the panel's details, where a lead has several */
    Point *points; /* by rising x */
    size_t count;
} Series;

typedef enum AxisKind {
    AXIS_BARS,
    AXIS_LOG,
    AXIS_DATE,     /* in seconds since 1970 */
    AXIS_SEQUENCE, /* names that come in an order, such as labels; they are at 1, 2, 3... */
    AXIS_NAMES,    /* those that have none, such as hosts, so that no line joins them */
} AxisKind;

typedef struct Axis {
    AxisKind kind;
    const char *field; /* NULL for bars */
} Axis;

/* As a rule one workload on one device: a chart for each y column, side by side. */
typedef struct Panel {
    Entry *entries;
    size_t entry_count;
    const char *lead; /* the field that colour stands for */
    Axis x;
    const Column *y[PANEL_CHART_LIMIT];
    size_t chart_count;
    size_t family;          /* the small multiples of one panel have the same, and so one y scale */
    bool is_split_by_shape; /* two sizes fall on one x, so each series has shapes of one proportion */
    Naming naming;          /* without the lead and x */
    Series *series;
    size_t series_count;
} Panel;

typedef struct Figure {
    const PlotRequest *request;
    Panel *panels;
    size_t count;
    bool is_grid; /* its panels have one chart each, and stand side by side */
    Results derived;
} Figure;

/* Borrows from the rows and the request. Failure is ERROR_USAGE; free the figure in either case. */
bool figure_build(FilteredRows *filtered, const PlotRequest *request, Figure *figure, Error *error);
void figure_free(Figure *figure);

/* values.c: what a chart's y stands for. Two columns are not a row's own. */
extern const Column speedup_column, step_column;
/* Failure is ERROR_USAGE. */
bool figure_find_y(const char *name, bool has_against, const Column **y, Error *error);
/* NAN unless the row is `ok` and the value suits a log axis. Only a speed-up or a step has a margin. */
Ratio figure_value(const Entry *entry, const Column *y);
/* What the row would have measured at its device's ceiling, or NAN. */
double figure_ceiling(const Row *row, const Column *y);

/* derived.c: makes rows that draw what no one case shows: the stages of the best end-to-end run, the GPU
 * against the CPU, and a device group's efficiency and shares. Gives an entry for each; free them. */
Entry *derived_make(const FilteredRows *filtered, Results *derived);

/* axis.c. `asked` may be NULL. The `lead` field is never chosen. */
Axis axis_choose(const Entry entries[], size_t count, const char *asked, const char *lead);
bool axis_is_size(Axis axis);
/* The x of each of the panel's entries, which the caller frees. */
double *axis_positions(const Panel *panel);

typedef struct Tick {
    double x;
    Label label;
} Tick;

/* Ticks whose labels fit in `room` characters side by side; or, if `is_slanted`, at most `room` of them. With
 * none, the axis has powers of two. The caller frees them. */
Tick *axis_ticks(const Panel *panel, size_t room, bool is_slanted, size_t *count);

/* series.c: sorts the panel's entries into series, given its lead and x. */
void series_build(Panel *panel);
/* Appends a series for each different ceiling among the panel's series. */
void series_add_ceilings(Panel *panel);
/* Appends an item such as shape=1:4, unless the size is a single number. */
void series_append_proportions(Text *text, const char *size);
/* Frees what series_build and series_add_ceilings made. */
void series_free(Panel *panel);

/* multiples.c: builds the panel's series and adds it to the figure; or, if that would be too crowded to read,
 * small multiples of it. It takes the entries. Past FIGURE_PANEL_LIMIT it fails with ERROR_USAGE. */
bool multiples_add(Figure *figure, Panel whole, Error *error);

/* names.c. The caller frees each Text. */
Text panel_title(const Panel *panel);
Text panel_subtitle(const Panel *panel);
Text series_name(const Panel *panel, const Series *series, bool has_idea);
/* What its rung adds to the one below, or "". */
const char *series_idea(const Panel *panel, const Series *series);
/* The status that kept every point of the series from being measured, or NULL. */
const char *series_failure(const Series *series);
