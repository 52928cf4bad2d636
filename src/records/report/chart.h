/* Line charts as SVG, which chart.css styles. */
#pragma once

#include "base/size.h"
#include "base/text.h"

#include <stdio.h>

enum { CHART_WIDTH = 420, CHART_HEIGHT = 250 };

typedef struct Dot {
    double x, y; /* a y that is NAN leaves a gap */
    Label x_label;
    bool is_outlier; /* drawn hollow, and at the edge if it is far out */
} Dot;

typedef enum Stroke {
    STROKE_PLAIN,
    STROKE_TUNED,
    STROKE_LIBRARY,
    STROKE_CEILING, /* no dots */
    STROKE_LEVEL,   /* no dots */
    STROKE_POINTS,  /* no line */
    STROKE_RUNS,    /* faint, to lie under a level */
    STROKE_FAINT,   /* one of a crowd; no dots */
} Stroke;

typedef struct Curve {
    Text name;
    Stroke stroke;
    size_t style; /* its number among the chart's curves of that stroke */
    Dot *dots;    /* by rising x */
    size_t count;
} Curve;

/* An upright line. */
typedef struct Mark {
    double x;
    Label text;
    const char *kind; /* its class: slower, faster or machine */
} Mark;

typedef struct Chart {
    const char *x_title, *y_title;
    bool is_time;            /* y is in nanoseconds */
    bool has_labelled_ticks; /* along x they are at the dots, and not at round numbers */
    bool is_linear;          /* otherwise both axes are logarithmic */
    double least_y_span;     /* of a linear axis, as a share of its top */
    Curve *curves;
    size_t count;
    Mark *marks;
    size_t mark_count;
} Chart;

/* Gives it the next style of its stroke. */
Curve *chart_add_curve(Chart *chart, Stroke stroke);
/* Well-formed XML, for a page or for a larger picture. */
void chart_write(FILE *file, const Chart *chart);
/* An HTML list of the curves that have a name. */
void chart_write_legend(FILE *file, const Chart *chart);
void chart_free(Chart *chart);
