#include "src/records/query/speedup.h"

#include "base/memory.h"
#include "src/records/query/grouping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool against_parse(const char *text, Against *against, Error *error) {
    /* A slash within a value, as in file=a/r.csv, is one that no FIELD= follows. */
    const char *conditions = strchr(text, '=') ? strchr(text, '=') : text + strlen(text);
    while (*conditions && conditions > text && conditions[-1] != '/')
        conditions--;
    if (conditions > text) {
        char *names = memory_copy_string(text), *slash;
        names[conditions - text - (*conditions != '\0')] = '\0';
        if ((slash = strchr(names, '/'))) {
            *slash = '\0';
            words_add(&against->fields, "backend");
            words_add(&against->values, names);
        }
        words_add(&against->fields, "variant");
        words_add(&against->values, slash ? slash + 1 : names);
        free(names);
    }
    for (const char *at = conditions, *end; *at; at = end + (*end == '/')) {
        const char *value = strchr(at, '=') + 1;
        for (end = value; *end && (*end != '/' || end[1 + strcspn(end + 1, "/=")] != '=');)
            end++;
        Text part = {0};
        text_append_bytes(&part, value, (size_t)(end - value));
        Label field = label_printf("%.*s", (int)(value - 1 - at), at);
        words_add(&against->fields, column_find(field.text) ? column_find(field.text)->name : field.text);
        words_add(&against->values, text_string(&part));
        text_free(&part);
    }
    for (size_t i = 0; i < against->fields.count; i++)
        if (words_list_has("workload size elements bytes problem case", against->fields.items[i]))
            return error_set(
                error, ERROR_USAGE,
                "--against cannot name a %s, since a speed-up is for the same work; compare rates",
                against->fields.items[i]);
    return against->fields.count ||
           error_set(error, ERROR_USAGE, "--against needs a row, like k0, cpu/naive or threads=1");
}

void against_free(Against *against) {
    words_free(&against->fields);
    words_free(&against->values);
}

/* Keeps the entries that are as `against` says, and fails at the first value that none has. */
static size_t keep_named(const Against *against, Entry entries[], size_t count, Error *error) {
    for (size_t f = 0; f < against->fields.count; f++) {
        const char *name = against->fields.items[f], *wanted = against->values.items[f];
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (entry_matches(&entries[i], name, wanted) ||
                (*entries[i].row->library && strcmp(name, "variant") == 0 && strcmp(wanted, "library") == 0))
                entries[kept++] = entries[i];
        if (!kept)
            return field_fail_no_match(entries, count, "--against", name, wanted, error);
        count = kept;
    }
    return count;
}

static Entry *copy_entries(const Entry entries[], size_t count, size_t room) {
    Entry *copy = memory_new(count + room, sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = entries[i];
    return copy;
}

/* Fails with ERROR_USAGE, and the values that there are, unless some entry of `pool` is as it says. */
static bool against_check(const Against *against, const Entry pool[], size_t count, Error *error) {
    for (size_t i = 0; i < against->fields.count; i++)
        if (!field_check(pool, count, "--against", against->fields.items[i], error))
            return false;
    Entry *copy = copy_entries(pool, count, 0);
    bool found = keep_named(against, copy, count, error);
    free(copy);
    return found;
}

static bool names_any_of(const Against *against, const char *list) {
    bool found = false;
    for (size_t i = 0; i < against->fields.count; i++)
        found |= words_list_has(list, against->fields.items[i]);
    return found;
}

bool against_is_another_run(const Against *against) {
    return names_any_of(against, "host device device_index device_id machine file label date version driver");
}

/* The fields that two rows must share, and those that they should, the weightiest first. */
typedef struct Likeness {
    Words required, preferred;
} Likeness;

static void add_unless_named(Words *list, const char *names, const Against *against) {
    Words each = {0};
    words_split(&each, names, ' ');
    for (size_t i = 0; i < each.count; i++)
        if (!words_contain(&against->fields, each.items[i]) ||
            strcmp(each.items[i], "device") == 0 /* may be one of several that match */)
            words_add(list, each.items[i]);
    words_free(&each);
}

static Likeness likeness_for(const Against *against, const Entry entries[], size_t count) {
    bool leaves_machine =
        against_is_another_run(against) || names_any_of(against, "backend device_kind split");
    Likeness likeness = {0};
    add_unless_named(&likeness.required, "workload type size variant backend", against);
    add_unless_named(leaves_machine ? &likeness.preferred : &likeness.required, "host device device_index",
                     against);
    add_unless_named(&likeness.preferred, "pipeline cache threads block", against);
    Words keys = {0};
    for (size_t i = 0; i < count; i++)
        entry_add_keys(&entries[i], &keys);
    for (size_t i = 0; i < keys.count; i++)
        add_unless_named(field_is_method(keys.items[i]) ? &likeness.preferred : &likeness.required,
                         keys.items[i], against);
    add_unless_named(&likeness.preferred, "label file", against);
    words_free(&keys);
    return likeness;
}

/* The candidates, and then the entries that want one, with each field's values as numbers. */
typedef struct Search {
    Entry *rows;
    size_t candidates, count;
    size_t *preferred, preferred_count; /* for each such field in turn, a number for each row */
} Search;

/* Whether candidate `a` suits entry `own` better than the earlier candidate `b` does. */
static bool suits_better(const Search *search, size_t own, size_t a, size_t b) {
    for (size_t f = 0; f < search->preferred_count; f++) {
        const size_t *values = &search->preferred[f * (search->candidates + search->count)];
        if ((values[a] == values[own]) != (values[b] == values[own]))
            return values[a] == values[own];
    }
    const Row *later = search->rows[a].row, *earlier = search->rows[b].row;
    return !row_is_timed(earlier) || (row_is_timed(later) && later->median_ns < earlier->median_ns);
}

/* Numbers the groups anew, so that rows of one have the same `repeats` too. Gives a bound on the numbers. */
static size_t divide_groups(size_t group_of[], size_t group_count, const size_t repeats[], size_t count) {
    size_t *start = memory_new(group_count + 1, sizeof *start);
    for (size_t i = 0; i < count; i++)
        start[group_of[i] + 1] = size_max(start[group_of[i] + 1], repeats[i] + 1);
    for (size_t group = 0; group < group_count; group++)
        start[group + 1] += start[group];
    for (size_t i = 0; i < count; i++)
        group_of[i] = start[group_of[i]] + repeats[i];
    size_t bound = start[group_count];
    free(start);
    return bound;
}

/* For each entry that has none yet, the best of the candidates that share `fields` with it, and its `repeats`
 * unless that is NULL. */
static void choose(const Search *search, const Words *fields, const size_t repeats[], size_t best[]) {
    size_t candidates = search->candidates, count = search->count;
    size_t group_count, *group_of = grouping_number(search->rows, candidates + count, fields, &group_count);
    if (repeats)
        group_count = divide_groups(group_of, group_count, repeats, candidates + count);
    size_t *first = memory_new(group_count, sizeof *first), *next = memory_new(candidates, sizeof *next);
    /* Each group's candidates are a chain. A link is 1 more than an index, and 0 ends it. */
    for (size_t i = candidates; i-- > 0;) {
        next[i] = first[group_of[i]];
        first[group_of[i]] = i + 1;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t link = best[i] ? 0 : first[group_of[candidates + i]]; link; link = next[link - 1])
            if (!best[i] || suits_better(search, candidates + i, link - 1, best[i] - 1))
                best[i] = link;
    free(next);
    free(first);
    free(group_of);
}

static size_t *number_by(const Entry entries[], size_t count, const char *fields, size_t *group_count) {
    Words names = {0};
    words_split(&names, fields, ' ');
    size_t *numbers = grouping_number(entries, count, &names, group_count);
    words_free(&names);
    return numbers;
}

/* For each of the search's rows, how many later rows of the pool repeat its case in its file. Runs that were
 * appended to one file then pair up in their order. */
static size_t *count_repeats(const Search *search, const Entry pool[], size_t pool_count) {
    size_t case_count, total = search->candidates + search->count;
    size_t *later = number_by(pool, pool_count, FIELDS_OF_CASE " machine label file", &case_count);
    size_t *seen = memory_new(case_count, sizeof *seen), *repeats = memory_new(total, sizeof *repeats);
    for (size_t i = pool_count; i-- > 0;)
        later[i] = seen[later[i]]++;
    /* The candidates are in the pool's order, and so as a rule are the entries. */
    for (size_t i = 0, at = 0; i < total && case_count < pool_count; i++) {
        for (size_t tried = 0; tried < pool_count && pool[at].row != search->rows[i].row; tried++)
            at = (at + 1) % pool_count;
        repeats[i] = pool[at].row == search->rows[i].row ? later[at] : 0;
    }
    free(seen);
    free(later);
    return repeats;
}

/* For each of the search's rows, whether it has the most threads of any on its machine. The caller frees it.
 */
static bool *find_all_cores(const Search *search) {
    size_t machine_count, total = search->candidates + search->count;
    size_t *machine = number_by(search->rows, total, "machine", &machine_count);
    double *most = memory_new(machine_count, sizeof *most);
    bool *has_all = memory_new(total, sizeof *has_all);
    for (size_t i = 0; i < total; i++)
        most[machine[i]] = fmax(most[machine[i]], search->rows[i].row->threads);
    for (size_t i = 0; i < total; i++)
        has_all[i] = search->rows[i].row->threads == most[machine[i]];
    free(most);
    free(machine);
    return has_all;
}

static bool differ_unasked(const Against *against, const Entry *a, const Entry *b, const char *name) {
    char *mine = entry_field(a, name), *theirs = entry_field(b, name);
    bool differ = strcmp(mine, theirs) != 0 && !words_contain(&against->fields, name);
    free(mine);
    free(theirs);
    return differ;
}

/* Within one backend, a row that ran in other conditions would credit the wrong thing with the gain. */
static bool is_fair(const Against *against, const Entry *own, const Entry *other, bool have_all_cores) {
    if (strcmp(own->row->backend, other->row->backend) != 0)
        return true;
    bool is_elsewhere = differ_unasked(&(Against){0}, own, other, "machine");
    if (differ_unasked(against, own, other, "pipeline") || differ_unasked(against, own, other, "cache") ||
        (differ_unasked(against, own, other, "threads") && !(is_elsewhere && have_all_cores)))
        return false;
    return !against_is_another_run(against) || against->fields.count > 1 ||
           !(differ_unasked(against, own, other, "block") || differ_unasked(against, own, other, "method"));
}

void against_resolve(const Against *against, const Entry pool[], size_t pool_count, Entry entries[],
                     size_t count) {
    Search search = {copy_entries(pool, pool_count, count), .count = count};
    search.candidates = keep_named(against, search.rows, pool_count, &(Error){0});
    size_t total = search.candidates + count;
    for (size_t i = 0; i < count; i++)
        search.rows[search.candidates + i] = entries[i];
    Likeness likeness = likeness_for(against, search.rows, total);
    Words both = {0};
    for (size_t i = 0; i < likeness.required.count; i++)
        words_add(&both, likeness.required.items[i]);
    size_t *repeats = count_repeats(&search, pool, pool_count), *best = memory_new(count, sizeof *best);
    search.preferred_count = likeness.preferred.count + 1;
    search.preferred = memory_new(search.preferred_count * total, sizeof *search.preferred);
    for (size_t f = 0; f < search.preferred_count; f++) {
        size_t *values = f < likeness.preferred.count
                             ? number_by(search.rows, total, likeness.preferred.items[f], NULL)
                             : repeats;
        memcpy(&search.preferred[f * total], values, total * sizeof *values);
        if (values != repeats) {
            words_add(&both, likeness.preferred.items[f]);
            free(values);
        }
    }
    /* Most rows have one that agrees in everything, which spares a long history the search. */
    choose(&search, &both, repeats, best);
    choose(&search, &likeness.required, NULL, best);
    bool *has_all_cores = find_all_cores(&search);
    for (size_t i = 0; i < count; i++) {
        const Entry *other = best[i] ? &search.rows[best[i] - 1] : NULL;
        bool suits = other && row_is_timed(other->row) &&
                     is_fair(against, &entries[i], other,
                             has_all_cores[best[i] - 1] && has_all_cores[search.candidates + i]);
        entries[i].against = suits ? other->row : NULL;
    }
    free(repeats);
    free(search.preferred);
    free(search.rows);
    free(has_all_cores);
    free(best);
    words_free(&both);
    words_free(&likeness.required);
    words_free(&likeness.preferred);
}

bool speedups_find(FilteredRows *filtered, const char *text, Error *error) {
    const Entry *pool = filtered->all ? filtered->all : filtered->entries;
    size_t pool_count = filtered->all ? filtered->all_count : filtered->count, known = 0;
    Against against = {0};
    bool is_valid = against_parse(text, &against, error) && against_check(&against, pool, pool_count, error);
    if (is_valid) {
        against_resolve(&against, pool, pool_count, filtered->entries, filtered->count);
        entries_mean_speedup(filtered->entries, filtered->count, &known);
    }
    against_free(&against);
    return known ||
           error_set(error, ERROR_USAGE,
                     "--against=%.80s: no such row is ok and ran the same problem and size as a selected "
                     "one; for a row of another backend, write BACKEND/VARIANT",
                     text);
}

Ratio entry_speedup(const Entry *entry) {
    return ratio_of(row_is_timed(entry->row) ? entry->row : NULL, entry->against);
}

Ratio entries_mean_speedup(const Entry entries[], size_t count, size_t *known) {
    RatioMean mean = {0};
    for (size_t i = 0; i < count; i++)
        ratio_mean_add(&mean, entry_speedup(&entries[i]));
    if (known)
        *known = mean.count;
    return ratio_mean(mean);
}
