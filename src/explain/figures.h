/* What `explain` knows of one run of a case. docs/explain.md defines each figure. */
#pragma once

#include "base/size.h"
#include "base/text.h"

typedef enum Figure {
    /* From the samples and the ceilings. */
    FIGURE_OF_MEMORY,
    FIGURE_OF_ARITHMETIC,
    /* From the launches. Those from FIGURE_BLOCKS on are of the kernel that took longest. */
    FIGURE_LAUNCHES,
    FIGURE_LAUNCH_SHARE,
    FIGURE_THREADS,
    FIGURE_BLOCKS,
    FIGURE_BLOCK,
    FIGURE_REGISTERS,
    FIGURE_LOCAL_BYTES,
    FIGURE_SHARED_BYTES,
    FIGURE_OCCUPANCY,
    /* From counters. */
    FIGURE_INSTRUCTIONS,
    FIGURE_ACTIVE_THREADS,
    FIGURE_BANK_CONFLICTS,
    FIGURE_REQUESTS,
    FIGURE_SECTORS_PER_REQUEST,
    FIGURE_SECTORS_PER_LINE,
    FIGURE_IPC,
    FIGURE_BRANCH_MISSES,
    FIGURE_L1_MISSES,
    FIGURE_L1_HITS,
    FIGURE_L2_HITS,
    FIGURE_MEMORY_BYTES,
    FIGURE_TRAFFIC,
    FIGURE_TENSOR_BUSY,
    FIGURE_BUSY_CORES,
    /* Where the cycles go, for the sentences. */
    FIGURE_CORES,
    FIGURE_ACTIVE_CYCLES, /* summed over the multiprocessors */
    FIGURE_ISSUE_BUSY,
    FIGURE_L1_BUSY,
    FIGURE_CONFLICT_SHARE,
    FIGURE_SECTOR_RATE,
    FIGURE_LOCAL_SHARE,
    FIGURE_BRANCH_SHARE,
    FIGURE_BARRIER_WAIT,
    FIGURE_LOAD_WAIT,
    FIGURE_COUNT
} Figure;

typedef enum FigureStyle { STYLE_COUNT, STYLE_BYTES, STYLE_SHARE, STYLE_NUMBER } FigureStyle;

typedef struct FigureKind {
    const char *key;     /* in the `counters` column */
    const char *heading; /* in the table; NULL for one that only sentences use */
    FigureStyle style;
} FigureKind;

extern const FigureKind figure_kinds[FIGURE_COUNT];

typedef struct Figures {
    double of[FIGURE_COUNT]; /* NAN for what is unknown */
    Label kernel;            /* that took longest */
    Label occupancy_limit;
} Figures;

Figures figures_unknown(void);
/* Such as 261k, 4 KiB or 37%; "-" if it is unknown. */
Label figures_label(const Figures *figures, Figure figure);

/* To and from the `counters` column, whose pairs are like those of `params`. */
void figures_encode(Text *text, const Figures *figures);
Figures figures_decode(const char *counters);
