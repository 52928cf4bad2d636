#include "src/cli/winners.h"

#include "base/memory.h"
#include "src/records/ratio.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 4 };

/* The cases of a group that compete with each other. */
typedef struct Field {
    const Group *group;
    const Row *rows;
    const Words *names;
    bool cold, is_apart;
} Field;

static bool competes(Field field, size_t index) {
    const Case *one = &field.group->cases[index];
    return field.rows[index].status == STATUS_OK && one->cold == field.cold &&
           ((one->variant->flags & VARIANT_APART) != 0) == field.is_apart;
}

/* The fastest, leaving out `other`; NULL if there is none. */
static const Row *fastest(Field field, const Row *other) {
    const Row *best = NULL;
    for (size_t i = 0; i < field.group->case_count; i++)
        if (&field.rows[i] != other && competes(field, i) &&
            (!best || field.rows[i].median_ns < best->median_ns))
            best = &field.rows[i];
    return best;
}

static const char *name_of(Field field, const Row *row) {
    return field.names->items[row - field.rows];
}

/* The fastest and those that tie with it, in the table's order. */
static Streak find_leaders(Field field, const Row *best) {
    Streak leaders = {.first = label_shape_short(field.group->problem.shape)};
    size_t count = 0;
    for (size_t i = 0; i < field.group->case_count; i++)
        if (competes(field, i) && (&field.rows[i] == best || ratio_of(best, &field.rows[i]).is_tie) &&
            count++ < MOST_NAMED)
            text_append_item(&leaders.names, ", ", field.names->items[i]);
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
    const Row *best = fastest(field, NULL), *second = fastest(field, best);
    if (!best)
        return;
    Streak leaders = find_leaders(field, best);
    has_won[best - field.rows] = second && !leaders.is_tie;
    text_free(&ranking->margin);
    if (has_won[best - field.rows])
        text_append(&ranking->margin, ", %s as fast as %s", ratio_label(ratio_of(best, second)).text,
                    name_of(field, second));
    field.is_apart = true;
    const Row *apart = fastest(field, NULL);
    if (apart) {
        text_free(&ranking->apart);
        text_append(&ranking->apart,
                    "Ranked apart, since it uses other arithmetic: %s, %s as fast as %s at %s\n",
                    name_of(field, apart), ratio_label(ratio_of(apart, best)).text, name_of(field, best),
                    leaders.last.text);
    }
    extend(ranking, leaders);
}

void winners_add(Winners *winners, const Group *group, const Row rows[], const Words *names, bool has_won[]) {
    for (int cold = 0; cold < 2; cold++)
        rank(&winners->by_cache[cold], (Field){group, rows, names, cold}, has_won);
}

static void print_ranking(const Ranking *ranking, const char *bold, const char *plain) {
    for (const Streak *streak = ranking->streaks; streak < ranking->streaks + ranking->count; streak++) {
        printf("%s %s%s%s%s%s", streak == ranking->streaks ? "Winner:" : ";", streak->is_tie ? "a tie (" : "",
               bold, text_string(&streak->names), plain, streak->is_tie ? ")" : "");
        if (strcmp(streak->first.text, streak->last.text) != 0)
            printf(" from %s to %s", streak->first.text, streak->last.text);
        else if (ranking->count > 1)
            printf(" at %s", streak->first.text);
        else
            fputs(text_string(&ranking->margin), stdout);
    }
    printf("%s%s", ranking->count ? "\n" : "", text_string(&ranking->apart));
}

void winners_finish(Winners *winners, const char *bold, const char *plain) {
    for (int cold = 1; cold >= 0; cold--) {
        Ranking *ranking = &winners->by_cache[cold];
        print_ranking(ranking, bold, plain);
        for (size_t i = 0; i < ranking->count; i++)
            text_free(&ranking->streaks[i].names);
        free(ranking->streaks);
        text_free(&ranking->margin);
        text_free(&ranking->apart);
    }
    *winners = (Winners){0};
}
