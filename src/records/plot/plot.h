/* Plots of results files, drawn by gnuplot. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Each string may be NULL. */
typedef struct PlotRequest {
    Words files;        /* results files; "-" is stdin */
    const char *output; /* .svg, .png or .pdf; NULL draws in the terminal */
    const char *x, *y;  /* a field and a column; NULL chooses */
    Words where;        /* each is FIELD=VALUE[,VALUE...] */
    const char *against;
    const char *series; /* the field whose values share a chart, in place of the variant */
    const char *title;
    bool has_ideas;
} PlotRequest;

/* Bad requests and files are ERROR_USAGE; a missing or failing gnuplot is ERROR_SYSTEM. */
bool plot_draw(const PlotRequest *request, Error *error);
