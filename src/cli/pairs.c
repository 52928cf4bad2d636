#include "src/cli/pairs.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct PairResult {
    size_t title;
    const Group *group;
    int ends[2]; /* the device and its peer */
    Status status;
    double rate, nanoseconds;
};

/* The setting that names a peer, or -1. */
static int peer_setting(const Problem *problem) {
    for (int i = 0; problem->workload->parameters[i].name; i++)
        if (problem->workload->parameters[i].names_peer && problem->settings[i].given)
            return i;
    return -1;
}

static size_t intern_title(Pairs *pairs, Group unpaired, const Case *one) {
    const Problem *problem = &unpaired.problem;
    Text title = {0};
    Words settings = {0};
    text_append(&title, "%s", problem->workload->name);
    if (problem->type != TYPE_BYTE)
        text_append(&title, " %s", type_name(problem->type));
    rows_settings(&unpaired, one, true, &settings);
    for (size_t i = 0; i < settings.count; i++)
        text_append(&title, " %s", settings.items[i]);
    text_append(&title, " on %s, %s", backend_name(unpaired.device->backend), one->variant->name);
    if (one->block)
        text_append(&title, " block=%d", one->block);
    if (one->cold != group_is_cold(&unpaired))
        text_append(&title, " %s", one->cold ? "cold" : "warm");
    size_t index = words_intern(&pairs->titles, title.data);
    words_free(&settings);
    text_free(&title);
    return index;
}

void pairs_add(Pairs *pairs, const Group *group, const Row rows[]) {
    int setting = peer_setting(&group->problem);
    if (setting < 0)
        return;
    Group unpaired = *group;
    unpaired.problem.settings[setting] = (Setting){0};
    for (size_t i = 0; i < group->case_count; i++) {
        PairResult result = {intern_title(pairs, unpaired, &group->cases[i]),
                             group,
                             {group->device->index, (int)group->problem.settings[setting].number},
                             rows[i].status,
                             rows[i].rate,
                             rows[i].median_ns};
        *MEMORY_APPEND(pairs->results, pairs->count) = result;
    }
}

/* The lowest device above `after` at one end of the set's pairs, or -1. */
static int next_end(const Pairs *pairs, size_t title, int end, int after) {
    int next = -1;
    for (const PairResult *result = pairs->results; result < pairs->results + pairs->count; result++)
        if (result->title == title && result->ends[end] > after && (next < 0 || result->ends[end] < next))
            next = result->ends[end];
    return next;
}

static Label cell(const Pairs *pairs, const PairResult *model, int device, int peer, bool is_rate) {
    for (const PairResult *result = pairs->results; result < pairs->results + pairs->count; result++) {
        if (result->title != model->title || result->ends[0] != device || result->ends[1] != peer ||
            result->group->problem.elements != model->group->problem.elements)
            continue;
        if (result->status != STATUS_OK)
            return label_printf("%s", status_name(result->status));
        if (!is_rate || isfinite(result->rate))
            return is_rate ? label_figure(result->rate) : label_time(result->nanoseconds);
    }
    return label_printf("-");
}

/* Of the results that have the title and the size of `model`. */
static void print_matrix(const Pairs *pairs, const PairResult *model, bool is_rate) {
    const Problem *problem = &model->group->problem;
    size_t title = model->title;
    terminal_print(4, "\n%s: %s at size %s", pairs->titles.items[title],
                   is_rate ? problem->work.unit : "time", label_shape_short(problem->shape).text);
    printf("%-9s", "");
    for (int peer = -1; (peer = next_end(pairs, title, 1, peer)) >= 0;)
        printf(" %9s", label_printf("peer %d", peer).text);
    for (int device = -1; (device = next_end(pairs, title, 0, device)) >= 0;) {
        printf("\ndevice %-2d", device);
        for (int peer = -1; (peer = next_end(pairs, title, 1, peer)) >= 0;)
            printf(" %9s", cell(pairs, model, device, peer, is_rate).text);
    }
    putchar('\n');
}

static void print_set(const Pairs *pairs, size_t title) {
    const PairResult *smallest = NULL, *largest = NULL;
    bool has_several = false, has_run = false;
    for (const PairResult *result = pairs->results; result < pairs->results + pairs->count; result++) {
        if (result->title != title)
            continue;
        uint64_t size = result->group->problem.elements;
        smallest = !smallest || size < smallest->group->problem.elements ? result : smallest;
        largest = !largest || size > largest->group->problem.elements ? result : largest;
        has_several |= result->ends[0] != smallest->ends[0] || result->ends[1] != smallest->ends[1];
        has_run |= result->status != STATUS_SKIPPED;
    }
    if (has_several && has_run) {
        print_matrix(pairs, largest, true);
        print_matrix(pairs, smallest, false);
    }
}

void pairs_finish(Pairs *pairs) {
    for (size_t title = 0; title < pairs->titles.count; title++)
        print_set(pairs, title);
    words_free(&pairs->titles);
    free(pairs->results);
    *pairs = (Pairs){0};
}
