#include "src/records/table/winners.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/records/query/query.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 4 };

/* The rows of one size that compete with each other. */
typedef struct Field {
    const Entry *entries;
    const Words *names;
    bool cold, is_apart;
} Field;

static bool competes(Field field, const Entry *entry) {
    return row_is_timed(entry->row) && (strcmp(entry->row->cache, "cold") == 0) == field.cold &&
           catalogue_rung(entry->row).is_apart == field.is_apart;
}

/* The fastest, leaving out `other`; NULL if there is none. */
static const Entry *fastest(Field field, const Entry *other) {
    const Entry *best = NULL;
    for (const Entry *entry = field.entries; entry < field.entries + field.names->count; entry++)
        if (entry != other && competes(field, entry) &&
            (!best || entry->row->median_ns < best->row->median_ns))
            best = entry;
    return best;
}

static const char *name_of(Field field, const Entry *entry) {
    return field.names->items[entry - field.entries];
}

/* The fastest and those that tie with it, in the table's order. */
static Streak find_leaders(Field field, const Entry *best) {
    Streak leaders = {.first = row_size_label(best->row)};
    size_t count = 0;
    for (const Entry *entry = field.entries; entry < field.entries + field.names->count; entry++)
        if (competes(field, entry) && ratio_of(best->row, entry->row).is_tie && count++ < MOST_NAMED)
            text_append_item(&leaders.names, ", ", name_of(field, entry));
    if (count > MOST_NAMED)
        text_append(&leaders.names, " and %zu more", count - MOST_NAMED);
    leaders.is_tie = count > 1;
    leaders.last = leaders.first;
    return leaders;
}

static void extend(Ranking *ranking, Streak leaders) {
    Streak *last = ranking->count ? &ranking->streaks[ranking->count - 1] : NULL;
    if (last && strcmp(text_string(&last->names), text_string(&leaders.names)) == 0) {
        last->last = leaders.last;
        text_free(&leaders.names);
    } else {
        *MEMORY_APPEND(ranking->streaks, ranking->count) = leaders;
    }
}

static void rank(Ranking *ranking, Field field, bool has_won[]) {
    const Entry *best = fastest(field, NULL), *second = fastest(field, best);
    if (!best)
        return;
    Streak leaders = find_leaders(field, best);
    has_won[best - field.entries] = second && !leaders.is_tie;
    ranking->is_contested |= second != NULL;
    text_free(&ranking->margin);
    if (second && !leaders.is_tie)
        text_append(&ranking->margin, ", %s as fast as %s",
                    ratio_label(ratio_of(best->row, second->row)).text, name_of(field, second));
    field.is_apart = true;
    const Entry *apart = fastest(field, NULL);
    if (apart) {
        text_free(&ranking->apart);
        text_append(&ranking->apart,
                    "Ranked apart, since it uses other arithmetic: %s, %s as fast as %s at %s",
                    name_of(field, apart), ratio_label(ratio_of(apart->row, best->row)).text,
                    name_of(field, best), leaders.last.text);
    }
    extend(ranking, leaders);
}

void winners_add(Winners *winners, const Entry entries[], const Words *names, bool has_won[]) {
    for (int cold = 0; cold < 2; cold++)
        rank(&winners->by_cache[cold], (Field){entries, names, cold}, has_won);
}

static void print_ranking(const Ranking *ranking, TableFormat format) {
    Text text = {0};
    for (const Streak *streak = ranking->streaks; streak < ranking->streaks + ranking->count; streak++) {
        text_append(&text, "%s %s%s%s", streak == ranking->streaks ? "Winner:" : ";",
                    streak->is_tie ? "a tie (" : "", text_string(&streak->names), streak->is_tie ? ")" : "");
        if (strcmp(streak->first.text, streak->last.text) != 0)
            text_append(&text, " from %s to %s", streak->first.text, streak->last.text);
        else if (ranking->count > 1)
            text_append(&text, " at %s", streak->first.text);
        else
            text_append(&text, "%s", text_string(&ranking->margin));
    }
    if (ranking->is_contested)
        grid_print_sentence(format, text_string(&text), TERMINAL_BOLD);
    if (ranking->apart.length)
        grid_print_sentence(format, ranking->apart.data, NULL);
    text_free(&text);
}

void winners_finish(Winners *winners, TableFormat format) {
    for (int cold = 1; cold >= 0; cold--) {
        Ranking *ranking = &winners->by_cache[cold];
        print_ranking(ranking, format);
        for (size_t i = 0; i < ranking->count; i++)
            text_free(&ranking->streaks[i].names);
        free(ranking->streaks);
        text_free(&ranking->margin);
        text_free(&ranking->apart);
    }
    *winners = (Winners){0};
}
