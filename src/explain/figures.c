#include "src/explain/figures.h"

#include "src/records/params.h"

#include <math.h>
#include <stdlib.h>

const FigureKind figure_kinds[FIGURE_COUNT] = {
    [FIGURE_OF_MEMORY] = {"of_memory", "of memory", STYLE_SHARE},
    [FIGURE_OF_ARITHMETIC] = {"of_arithmetic", "of arithmetic", STYLE_SHARE},
    [FIGURE_LAUNCHES] = {"launches", "launches", STYLE_COUNT},
    [FIGURE_LAUNCH_SHARE] = {"launch_share", NULL, STYLE_SHARE},
    [FIGURE_THREADS] = {"threads", NULL, STYLE_COUNT},
    [FIGURE_BLOCKS] = {"blocks", "blocks", STYLE_COUNT},
    [FIGURE_BLOCK] = {"block", "block", STYLE_COUNT},
    [FIGURE_REGISTERS] = {"registers", "registers", STYLE_COUNT},
    [FIGURE_LOCAL_BYTES] = {"local_bytes", "spilled", STYLE_BYTES},
    [FIGURE_SHARED_BYTES] = {"shared_bytes", "shared", STYLE_BYTES},
    [FIGURE_OCCUPANCY] = {"occupancy", "occupancy", STYLE_SHARE},
    [FIGURE_INSTRUCTIONS] = {"instructions", "instructions", STYLE_COUNT},
    [FIGURE_ACTIVE_THREADS] = {"active_threads", "threads/warp", STYLE_NUMBER},
    [FIGURE_BANK_CONFLICTS] = {"bank_conflicts", "bank conflicts", STYLE_COUNT},
    [FIGURE_REQUESTS] = {"requests", NULL, STYLE_COUNT},
    [FIGURE_SECTORS_PER_REQUEST] = {"sectors_per_request", "sectors/request", STYLE_NUMBER},
    [FIGURE_SECTORS_PER_LINE] = {"sectors_per_line", NULL, STYLE_NUMBER},
    [FIGURE_IPC] = {"ipc", "per cycle", STYLE_NUMBER},
    [FIGURE_BRANCH_MISSES] = {"branch_misses", "branch misses", STYLE_COUNT},
    [FIGURE_L1_MISSES] = {"l1_misses", NULL, STYLE_COUNT},
    [FIGURE_L1_HITS] = {"l1_hits", "L1 hits", STYLE_SHARE},
    [FIGURE_L2_HITS] = {"l2_hits", "L2 hits", STYLE_SHARE},
    [FIGURE_MEMORY_BYTES] = {"memory_bytes", "moved", STYLE_BYTES},
    [FIGURE_TRAFFIC] = {"traffic", "x least", STYLE_NUMBER},
    [FIGURE_TENSOR_BUSY] = {"tensor_busy", "tensor", STYLE_SHARE},
    [FIGURE_BUSY_CORES] = {"busy_cores", "busy cores", STYLE_NUMBER},
    [FIGURE_CORES] = {"cores", NULL, STYLE_COUNT},
    [FIGURE_ACTIVE_CYCLES] = {"active_cycles", NULL, STYLE_COUNT},
    [FIGURE_ISSUE_BUSY] = {"issue_busy", NULL, STYLE_SHARE},
    [FIGURE_L1_BUSY] = {"l1_busy", NULL, STYLE_SHARE},
    [FIGURE_CONFLICT_SHARE] = {"conflict_share", NULL, STYLE_SHARE},
    [FIGURE_SECTOR_RATE] = {"sector_rate", NULL, STYLE_NUMBER},
    [FIGURE_LOCAL_SHARE] = {"local_share", NULL, STYLE_SHARE},
    [FIGURE_BRANCH_SHARE] = {"branch_share", NULL, STYLE_SHARE},
    [FIGURE_BARRIER_WAIT] = {"barrier_wait", NULL, STYLE_SHARE},
    [FIGURE_LOAD_WAIT] = {"load_wait", NULL, STYLE_SHARE},
};

Figures figures_unknown(void) {
    Figures figures = {0};
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        figures.of[figure] = NAN;
    return figures;
}

static Label label_count(double count) {
    static const char *const suffixes[] = {"k", "M", "G", "T"};
    size_t step = 0;
    if (count < 1e4)
        return label_printf("%.0f", count);
    for (count /= 1000; count >= 1000 && step + 1 < COUNT_OF(suffixes); step++)
        count /= 1000;
    return label_printf("%s%s", label_figure(count).text, suffixes[step]);
}

Label figures_label(const Figures *figures, Figure figure) {
    double value = figures->of[figure];
    if (!isfinite(value))
        return label_printf("-");
    switch (figure_kinds[figure].style) {
    case STYLE_COUNT:
        return label_count(value);
    case STYLE_BYTES:
        return value > 0 ? label_bytes(value) : label_printf("0");
    case STYLE_SHARE:
        return label_printf("%.*f%%", value > 0 && value < 0.1, 100 * value);
    default:
        return label_printf("%.*f", value < 10 ? 2 : 1, value);
    }
}

static void encode_text(Text *text, const char *key, const char *value) {
    if (*value) {
        text_append(text, "%s%s=", text->length ? " " : "", key);
        params_encode(text, value);
    }
}

void figures_encode(Text *text, const Figures *figures) {
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        double value = figures->of[figure];
        if (isfinite(value))
            encode_text(text, figure_kinds[figure].key,
                        label_printf(value >= 1e3 ? "%.0f" : "%.4g", value).text);
    }
    encode_text(text, "kernel", figures->kernel.text);
    encode_text(text, "occupancy_limit", figures->occupancy_limit.text);
}

static Label decode_text(const char *counters, const char *key) {
    char *value = params_value(counters, key);
    Label label = label_printf("%s", value);
    free(value);
    return label;
}

Figures figures_decode(const char *counters) {
    Figures figures = {.kernel = decode_text(counters, "kernel"), decode_text(counters, "occupancy_limit")};
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        Label value = decode_text(counters, figure_kinds[figure].key);
        figures.of[figure] = *value.text ? strtod(value.text, NULL) : NAN;
    }
    return figures;
}
