/* Keeps one row of each case, so that every section of the report shows the same time for it. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "src/records/result_index.h"

#include <stdlib.h>
#include <string.h>

typedef struct Candidate {
    size_t place; /* among the entries */
    Text name;
    size_t company; /* the rows that were measured along with it */
} Candidate;

static bool ran_together(const Entry *a, const Entry *b) {
    const Row *x = a->row, *y = b->row;
    return a->file == b->file && rows_share_device(x, y) && !strcmp(x->workload, y->workload) &&
           !strcmp(x->type, y->type) && !strcmp(x->size, y->size) && !strcmp(x->params, y->params);
}

/* The row from the fullest ladder comes first, since ratios mean most within one run; then the last. */
static int by_name_and_merit(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    int order = strcmp(a->name.data, b->name.data);
    return order                      ? order
           : a->company != b->company ? (a->company < b->company ? 1 : -1)
                                      : (a->place < b->place) - (a->place > b->place);
}

size_t repeats_drop(FilteredRows *filtered) {
    size_t count = filtered->count;
    Candidate *candidates = memory_new(count, sizeof *candidates);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ran_together(&filtered->entries[first], &filtered->entries[end]))
            end++;
        for (size_t i = first; i < end; i++) {
            const Row *row = filtered->entries[i].row;
            candidates[i] = (Candidate){i, .company = end - first};
            case_name(&candidates[i].name, row, true);
            /* A time never hides a failure. */
            text_append(&candidates[i].name, "/%s/%s", status_name(row->status), row->device);
        }
    }
    qsort(candidates, count, sizeof *candidates, by_name_and_merit);
    for (size_t i = 1; i < count; i++)
        if (strcmp(candidates[i].name.data, candidates[i - 1].name.data) == 0)
            filtered->entries[candidates[i].place].row = NULL;
    filtered->count = 0;
    for (size_t i = 0; i < count; i++) {
        text_free(&candidates[i].name);
        if (filtered->entries[i].row)
            filtered->entries[filtered->count++] = filtered->entries[i];
    }
    free(candidates);
    return count - filtered->count;
}
