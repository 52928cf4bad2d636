#include "src/cli/placing.h"

#include "src/records/ratio.h"

/* The built-in cases nearest to one of the user's. */
typedef struct Neighbours {
    const Row *slower, *level, *faster, *library;
} Neighbours;

static Neighbours find_neighbours(const Group *group, const Row rows[], size_t mine) {
    Neighbours found = {0};
    for (size_t i = 0; i < group->case_count; i++) {
        const Row *row = &rows[i];
        unsigned flags = group->cases[i].variant->flags;
        if (row->status != STATUS_OK || (flags & (VARIANT_USER | VARIANT_APART | VARIANT_STEP_BACK)) ||
            !cases_share_conditions(&group->cases[i], &group->cases[mine]))
            continue;
        if (flags & VARIANT_LIBRARY)
            found.library = !found.library || row->median_ns < found.library->median_ns ? row : found.library;
        else if (ratio_of(row, &rows[mine]).is_tie)
            found.level = row;
        else if (row->median_ns > rows[mine].median_ns)
            found.slower = !found.slower || row->median_ns < found.slower->median_ns ? row : found.slower;
        else
            found.faster = !found.faster || row->median_ns > found.faster->median_ns ? row : found.faster;
    }
    return found;
}

void placing_describe(Text *text, const Group *group, const Row rows[], const Words *names) {
    for (size_t i = 0; i < group->case_count; i++) {
        if (!group->cases[i].variant->user || rows[i].status != STATUS_OK)
            continue;
        Neighbours near = find_neighbours(group, rows, i);
        Text place = {0};
        if (near.level)
            text_append(&place, "level with %s", names->items[near.level - rows]);
        else if (near.slower && near.faster)
            text_append(&place, "between %s and %s", names->items[near.slower - rows],
                        names->items[near.faster - rows]);
        else if (near.slower || near.faster)
            text_append(&place, "%s than %s", near.slower ? "faster" : "slower",
                        names->items[(near.slower ? near.slower : near.faster) - rows]);
        if (near.library)
            text_append(&place, "%s%s as fast as %s", place.length ? "; " : "",
                        ratio_label(ratio_of(&rows[i], near.library)).text,
                        names->items[near.library - rows]);
        if (place.length)
            text_append(text, "%s at %s: %s\n", names->items[i], label_shape_short(group->problem.shape).text,
                        place.data);
        text_free(&place);
    }
}
