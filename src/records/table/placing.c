#include "src/records/table/placing.h"

#include "src/records/query/query.h"

/* The built-in cases nearest to one of the user's. */
typedef struct Neighbours {
    const Entry *slower, *level, *faster, *library;
} Neighbours;

static const Entry *faster_of(const Entry *known, const Entry *other) {
    return !known || other->row->median_ns < known->row->median_ns ? other : known;
}

/* Noise can make a tie of times that are far apart, and then their order says more. */
static bool is_level(Ratio ratio) {
    return ratio.is_tie && ratio.value < 1.5 && 1.5 * ratio.value > 1;
}

static Neighbours find_neighbours(const Entry entries[], size_t count, const size_t conditions[],
                                  size_t mine) {
    Neighbours found = {0};
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        const Row *row = entry->row;
        if (!row_is_timed(row) || row_has_flag(row, FLAG_ADDED) || catalogue_rung(row).is_aside ||
            conditions[entry - entries] != conditions[mine])
            continue;
        if (*row->library)
            found.library = faster_of(found.library, entry);
        else if (is_level(ratio_of(row, entries[mine].row)))
            found.level = entry;
        else if (row->median_ns > entries[mine].row->median_ns)
            found.slower = faster_of(found.slower, entry);
        else if (!found.faster || row->median_ns > found.faster->row->median_ns)
            found.faster = entry;
    }
    return found;
}

void placing_describe(Words *sentences, const Entry entries[], const Words *names) {
    Grouping conditions = grouping_by(entries, names->count, FIELDS_OF_CONDITIONS);
    for (size_t i = 0; i < names->count; i++) {
        const Row *row = entries[i].row;
        if (!row_has_flag(row, FLAG_ADDED) || !row_is_timed(row))
            continue;
        Neighbours near = find_neighbours(entries, names->count, conditions.group_of, i);
        Text place = {0};
        text_append(&place, "%s at %s: ", names->items[i], row_size_label(row).text);
        size_t start = place.length;
        if (near.level)
            text_append(&place, "level with %s", names->items[near.level - entries]);
        else if (near.slower && near.faster)
            text_append(&place, "between %s and %s", names->items[near.slower - entries],
                        names->items[near.faster - entries]);
        else if (near.slower || near.faster)
            text_append(&place, "%s than %s", near.slower ? "faster" : "slower",
                        names->items[(near.slower ? near.slower : near.faster) - entries]);
        if (near.library)
            text_append(&place, "%s%s as fast as %s", place.length > start ? "; " : "",
                        ratio_label(ratio_of(row, near.library->row)).text,
                        names->items[near.library - entries]);
        if (place.length > start)
            words_add(sentences, place.data);
        text_free(&place);
    }
    grouping_free(&conditions);
}
