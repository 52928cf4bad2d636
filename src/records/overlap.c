#include "src/records/overlap.h"

#include "base/memory.h"
#include "src/records/params.h"

#include <math.h>
#include <string.h>

/* Overlap that could gain less than this is not worth the trouble. */
static const double WORTHWHILE = 1.1;

static const char *const STAGE_NAMES[] = {"upload", "compute", "download", "merge"};
static const char *const OVERLAP_KEYS[] = {"streams", "order", NULL};

/* 0 where it is unknown. */
static double stage_ns(const Row *row, size_t stage) {
    return fmax((const double[]){row->upload_ns, row->compute_ns, row->download_ns, row->merge_ns}[stage], 0);
}

static size_t longest_stage(const Row *row) {
    size_t longest = 0;
    for (size_t stage = 1; stage < COUNT_OF(STAGE_NAMES); stage++)
        longest = stage_ns(row, stage) > stage_ns(row, longest) ? stage : longest;
    return longest;
}

const char *overlap_limit(const Row *row) {
    return isnan(row->upload_ns) && isnan(row->merge_ns) ? NULL : STAGE_NAMES[longest_stage(row)];
}

static bool same_number(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

const Row *overlap_baseline(const Row *row, const Row rows[], size_t count) {
    for (const Row *other = rows; other < rows + count && strcmp(row->pipeline, "on") == 0; other++)
        if (other->status == STATUS_OK && !strcmp(other->pipeline, "off") &&
            !strcmp(other->size, row->size) && !strcmp(other->variant, row->variant) &&
            rows_share_workload(other, row) && !strcmp(other->backend, row->backend) &&
            !strcmp(other->cache, row->cache) && same_number(other->device_index, row->device_index) &&
            same_number(other->threads, row->threads) && same_number(other->block, row->block) &&
            params_match(other->params, row->params, OVERLAP_KEYS))
            return other;
    return NULL;
}

void overlap_explain(Text *text, const Row *row, const Row *baseline) {
    if (isnan(row->upload_ns))
        return;
    double in_turn = 0, longest = stage_ns(row, longest_stage(row));
    for (size_t stage = 0; stage < COUNT_OF(STAGE_NAMES); stage++)
        in_turn += stage_ns(row, stage);
    double least = fmax(fmax(row->upload_ns, row->compute_ns), row->download_ns) + fmax(row->merge_ns, 0);
    least = fmax(least, row->median_ns * row->of_peak);
    if (baseline && row_is_pageable(row))
        text_append(text, "Staging through pinned buffers gains %.2fx. ", baseline->median_ns / in_turn);
    if (row->chunks == 1)
        text_append(text, "One chunk leaves nothing to overlap.");
    else if (in_turn < WORTHWHILE * least)
        text_append(text, "Overlap cannot help much: %.0f%% of the run is %s.", 100 * longest / in_turn,
                    overlap_limit(row));
    else if (row->median_ns > in_turn)
        text_append(text, "Overlap loses: the stages slow each other, and take %.2fx as long as in turn.",
                    row->median_ns / in_turn);
    else
        text_append(text,
                    "Overlap gains %.2fx over the same %schunks in turn, of at most %.2fx; the longest "
                    "stage is %s.",
                    in_turn / row->median_ns, row->chunks > 0 ? label_printf("%.0f ", row->chunks).text : "",
                    in_turn / least, overlap_limit(row));
}
