/* A table with some fields down its side, others across its top, and a value in each cell. */
#include "src/records/table/table.h"

#include "base/memory.h"
#include "src/records/table/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELL_LIMIT = 2000000 };

/* The lines of a pivot, or its groups of columns. */
typedef struct Side {
    Words fields;
    Grouping grouping; /* sorted */
} Side;

typedef struct Pivot {
    const TableRequest *request;
    Entry *entries;
    size_t count;
    Side down, across;
    Value *values; /* each group of columns has all of them */
    size_t value_count;
    bool summarises; /* a cell may hold several cases */
    size_t fullest_cell, failures, valueless;
    const char *unit; /* if all the rates have one; else "" */
    TableGrid grid;
} Pivot;

static bool parse_values(Pivot *pivot, Error *error) {
    const TableRequest *request = pivot->request;
    pivot->summarises = request->rows.count > 0;
    for (size_t v = 0; v < size_max(request->values.count, 1); v++) {
        const char *name = request->values.count ? request->values.items[v]
                           : request->against    ? "speedup"
                                                 : "time";
        for (size_t s = 0; s < size_max(request->summaries.count, 1); s++) {
            Value *value = MEMORY_APPEND(pivot->values, pivot->value_count);
            if (!value_parse(name, request->summaries.count ? request->summaries.items[s] : NULL,
                             request->against, value, error))
                return false;
            pivot->summarises &= value_is_ratio(*value);
            if (value->kind == VALUE_STEP)
                steps_find(pivot->entries, pivot->count);
            /* Only a device group has a speed-up of its own. */
            if (value->column == column_find("speedup") &&
                !value_read(*value, pivot->entries, pivot->count).count)
                return error_set(error, ERROR_USAGE, "--value=speedup needs --against, such as --against=k0");
        }
    }
    pivot->summarises |= request->summaries.count > 0;
    return true;
}

static bool take_fields(const Pivot *pivot, const char *option, const Words *given, Side *side,
                        Error *error) {
    for (size_t i = 0; i < given->count; i++) {
        if (!field_check(pivot->entries, pivot->count, option, given->items[i], error))
            return false;
        const char *name =
            column_find(given->items[i]) ? column_find(given->items[i])->name : given->items[i];
        if (words_contain(&pivot->down.fields, name) || words_contain(&pivot->across.fields, name))
            return error_set(error, ERROR_USAGE, "--rows and --columns name %s twice; keep one", name);
        words_add(&side->fields, name);
    }
    return true;
}

/* Adds the field to the side if that makes no more groups of it. */
static bool add_if_implied(const Pivot *pivot, Side *side, const char *name) {
    size_t before = grouping_count(pivot->entries, pivot->count, &side->fields);
    words_add(&side->fields, name);
    bool is_implied = grouping_count(pivot->entries, pivot->count, &side->fields) == before;
    if (!is_implied)
        free(side->fields.items[--side->fields.count]);
    return is_implied;
}

/* Whatever else differs among the rows gets a place too, so that unlike cases never pass for one. */
static void place_other_fields(Pivot *pivot, const Words *varying) {
    for (size_t i = 0; i < varying->count && !pivot->summarises; i++)
        if (!add_if_implied(pivot, &pivot->across, varying->items[i]))
            words_add(&pivot->down.fields, varying->items[i]);
}

typedef struct Ranked {
    RowGroup group;
    double *ranks; /* one for each field, and then the group's own number */
} Ranked;

static int by_ranks(const void *left, const void *right) {
    const double *a = ((const Ranked *)left)->ranks, *b = ((const Ranked *)right)->ranks;
    for (; a != b && *a == *b; a++)
        b++;
    return (*a > *b) - (*a < *b);
}

/* By each field in turn: numbers rising, after an empty one, and names as they first appear. */
static void group_side(Side *side, const Entry entries[], size_t entry_count) {
    side->grouping = grouping_by_words(entries, entry_count, &side->fields);
    size_t count = side->grouping.count, stride = side->fields.count + 1;
    Entry *firsts = memory_new(count, sizeof *firsts);
    Ranked *ranked = memory_new(count, sizeof *ranked);
    double *ranks = memory_new(count * stride, sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (Ranked){side->grouping.groups[i], &ranks[i * stride]};
        ranked[i].ranks[stride - 1] = (double)i;
        firsts[i] = ranked[i].group.entries[0];
    }
    for (size_t f = 0; f < side->fields.count; f++) {
        const char *name = side->fields.items[f];
        size_t *appearance = grouping_number(firsts, count, &(Words){&side->fields.items[f], 1}, NULL);
        bool is_numeric = strcmp(name, "label") != 0;
        for (size_t i = 0; i < count; i++)
            is_numeric &= !isnan(entry_number(&firsts[i], name)) || entry_matches(&firsts[i], name, "");
        for (size_t i = 0; i < count; i++)
            ranked[i].ranks[f] =
                is_numeric ? fmax(entry_number(&firsts[i], name), -INFINITY) : (double)appearance[i];
        free(appearance);
    }
    qsort(ranked, count, sizeof *ranked, by_ranks);
    size_t *place = memory_new(count, sizeof *place);
    for (size_t i = 0; i < count; i++) {
        side->grouping.groups[i] = ranked[i].group;
        place[(size_t)ranked[i].ranks[stride - 1]] = i;
    }
    for (size_t i = 0; i < entry_count; i++)
        side->grouping.group_of[i] = place[side->grouping.group_of[i]];
    free(place);
    free(ranks);
    free(ranked);
    free(firsts);
}

static bool is_raw(const Pivot *pivot) {
    return pivot->request->format == TABLE_CSV;
}

static void append_key(const Pivot *pivot, Text *text, const Entry *entry, const char *name) {
    size_t before = text->length;
    if (is_raw(pivot))
        entry_append_field(text, entry, name);
    if (text->length == before)
        entry_append_label(text, entry, name);
}

static bool has_margin_column(const Pivot *pivot, Value value) {
    return is_raw(pivot) && value.kind != VALUE_COLUMN && value.summary != SUMMARY_COUNT;
}

/* The values of the fields that were asked for, which the title names, and then the others by name. */
static Text heading_of(const Pivot *pivot, const Entry *entry, Value value) {
    const TableRequest *request = pivot->request;
    const char *separator = is_raw(pivot) ? " " : ", ";
    Text heading = {0};
    for (size_t f = 0; f < pivot->across.fields.count; f++) {
        Text part = {0};
        if (f < request->columns.count)
            append_key(pivot, &part, entry, pivot->across.fields.items[f]);
        else
            naming_append_field(&part, entry, pivot->across.fields.items[f], "");
        if (part.length)
            text_append_item(&heading, separator, part.data);
        text_free(&part);
    }
    if (!heading.length && request->columns.count)
        text_append(&heading, "default");
    if (request->values.count > 1 || (!heading.length && !request->summaries.count))
        text_append_item(&heading, separator, value_name(value, is_raw(pivot)));
    if (request->summaries.count > 1 || (!heading.length && request->summaries.count))
        text_append_item(&heading, separator, value_summary_name(value));
    return heading;
}

static void add_columns(Pivot *pivot) {
    for (size_t f = 0; f < pivot->down.fields.count; f++) {
        const char *name = pivot->down.fields.items[f];
        bool is_number = false;
        for (size_t i = 0; i < pivot->down.grouping.count; i++)
            is_number |= !isnan(entry_number(pivot->down.grouping.groups[i].entries, name));
        grid_add_column(&pivot->grid, name, is_number ? GRID_KEY_NUMBER : GRID_KEY, 0);
    }
    for (size_t i = 0; i < pivot->across.grouping.count; i++) {
        for (const Value *value = pivot->values; value < pivot->values + pivot->value_count; value++) {
            Text heading = heading_of(pivot, pivot->across.grouping.groups[i].entries, *value);
            bool names_case = value->summary == SUMMARY_LOWEST || value->summary == SUMMARY_HIGHEST;
            grid_add_column(&pivot->grid, heading.data,
                            value_is_text(*value) || names_case ? GRID_WORD : GRID_NUMBER, 0)
                ->is_joined = value > pivot->values;
            text_append(&heading, "_margin");
            if (has_margin_column(pivot, *value))
                grid_add_column(&pivot->grid, heading.data, GRID_NUMBER, 0);
            text_free(&heading);
        }
    }
}

/* Says which of the cell's cases is the lowest or the highest. */
static void append_case(Text *text, const RowGroup *cell, const Entry *entry) {
    Naming naming = naming_make(cell->entries, cell->count, NULL);
    Text name = {0};
    for (size_t i = 0; i < naming.varying.count; i++) {
        const char *field = naming.varying.items[i];
        if (strcmp(field, "size") == 0)
            text_append_item(&name, " ", row_size_label(entry->row).text);
        else if (!entry_matches(entry, field, "") && (!name.length || strcmp(field, "file") != 0))
            naming_append_field(&name, entry, field, " ");
    }
    text_append(text, "%s%s", name.length ? " at " : "", text_string(&name));
    text_free(&name);
    naming_free(&naming);
}

static void add_cell(Pivot *pivot, RowGroup cell, Value value) {
    Text text = {0};
    Reading reading = cell.count ? value_read(value, cell.entries, cell.count) : (Reading){{NAN, NAN}};
    pivot->fullest_cell =
        value.summary == SUMMARY_MEAN ? size_max(pivot->fullest_cell, reading.count) : pivot->fullest_cell;
    if (is_raw(pivot) && !value_is_text(value)) {
        text_append(&text, "%s", row_label_number(reading.figure.value).text);
    } else if (is_raw(pivot) && cell.count) {
        entry_append_field(&text, reading.from, value.column->name);
    } else if (cell.count) {
        value_append(&text, value, reading, pivot->unit);
        if (reading.count && (value.summary == SUMMARY_LOWEST || value.summary == SUMMARY_HIGHEST))
            append_case(&text, &cell, reading.from);
    }
    grid_add_cell(&pivot->grid, text_string(&text));
    if (has_margin_column(pivot, value))
        grid_add_cell(&pivot->grid, row_label_number(reading.figure.margin).text);
    text_free(&text);
}

static void add_lines(Pivot *pivot) {
    size_t width = pivot->across.grouping.count;
    RowGroup *cells = memory_new(pivot->down.grouping.count * width, sizeof *cells);
    for (size_t i = 0; i < pivot->count; i++) {
        RowGroup *cell =
            &cells[pivot->down.grouping.group_of[i] * width + pivot->across.grouping.group_of[i]];
        *MEMORY_APPEND(cell->entries, cell->count) = pivot->entries[i];
    }
    for (size_t i = 0; i < pivot->down.grouping.count; i++) {
        grid_add_line(&pivot->grid);
        for (size_t f = 0; f < pivot->down.fields.count; f++) {
            Text key = {0};
            append_key(pivot, &key, pivot->down.grouping.groups[i].entries, pivot->down.fields.items[f]);
            grid_add_cell(&pivot->grid, text_string(&key));
            text_free(&key);
        }
        for (RowGroup *cell = &cells[i * width]; cell < &cells[(i + 1) * width]; cell++) {
            for (size_t e = 0; e < cell->count && cell->count > 1; e++)
                pivot->failures += cell->entries[e].row->status != STATUS_OK;
            for (size_t v = 0; v < pivot->value_count; v++)
                add_cell(pivot, *cell, pivot->values[v]);
            free(cell->entries);
        }
    }
    free(cells);
}

/* What the cells are, and what all of their rows share. */
static void print_title(const Pivot *pivot, const Words *shared) {
    const TableRequest *request = pivot->request;
    Text bold = {0}, rest = {0};
    for (size_t v = 0; v < pivot->value_count; v += size_max(request->summaries.count, 1)) {
        Value value = pivot->values[v];
        text_append_item(&bold, ", ", value_name(value, false));
        if (value.kind == VALUE_SPEEDUP)
            text_append(&bold, " over %s", request->against);
        else if (*pivot->unit &&
                 (value.column == column_find("rate") || value.column == column_find("ceiling")))
            text_append(&bold, " in %s", pivot->unit);
    }
    for (size_t f = 0; f < request->columns.count; f++)
        text_append(&bold, "%s%s", f ? " and " : " by ", request->columns.items[f]);
    for (size_t i = 0; i < shared->count; i++) {
        Text part = {0};
        const char *name = shared->items[i];
        if (strcmp(name, "host") != 0 &&
            !entry_matches(pivot->entries, name, strcmp(name, "type") ? "" : "u8"))
            naming_append_field(&part, pivot->entries, name, "");
        if (part.length)
            text_append(&rest, "%s%s", rest.length ? ", " : ": ", part.data);
        text_free(&part);
    }
    grid_print_title(request->format, text_string(&bold), text_string(&rest));
    text_free(&bold);
    text_free(&rest);
}

static void print_notes(const Pivot *pivot) {
    Text note = {0};
    if (pivot->fullest_cell > 1)
        text_append(&note, "Each mean is geometric, over up to %zu cases. ", pivot->fullest_cell);
    if (pivot->failures)
        text_append(&note, "Cases that were skipped, wrong or failed are left out (%zu). ", pivot->failures);
    if (pivot->valueless)
        text_append(&note, "Cases with no such figure are left out (%zu). ", pivot->valueless);
    if (note.length)
        note.data[--note.length] = '\0';
    if (note.length && is_raw(pivot))
        fprintf(stderr, "gpubench: note: %s\n", note.data);
    else if (note.length)
        grid_print_sentence(pivot->request->format, note.data, NULL);
    text_free(&note);
}

static const char *shared_unit(const Entry entries[], size_t count) {
    const char *unit = "";
    for (size_t i = 0; i < count; i++) {
        if (*unit && *entries[i].row->unit && strcmp(unit, entries[i].row->unit) != 0)
            return "";
        unit = *entries[i].row->unit ? entries[i].row->unit : unit;
    }
    return unit;
}

/* A summary has no line for cases that have nothing to sum up, such as those without an --against row. */
static void drop_valueless(Pivot *pivot) {
    size_t kept = 0;
    for (size_t i = 0; i < pivot->count; i++) {
        bool has_value = pivot->entries[i].row->status != STATUS_OK;
        for (size_t v = 0; v < pivot->value_count; v++)
            has_value |= value_read(pivot->values[v], &pivot->entries[i], 1).count > 0;
        if (has_value)
            pivot->entries[kept++] = pivot->entries[i];
    }
    pivot->valueless = kept ? pivot->count - kept : 0;
    pivot->count -= pivot->valueless;
}

/* Some values, such as a temperature, are in a node check's timeline alone. */
static bool needs_timeline(const Pivot *pivot) {
    for (const Value *value = pivot->values; value < pivot->values + pivot->value_count; value++) {
        bool is_elsewhere = value_is_text(*value), is_there = false;
        for (const Entry *entry = pivot->entries; entry < pivot->entries + pivot->count; entry++)
            *(row_is_timeline(entry->row) ? &is_there : &is_elsewhere) |=
                value_read(*value, entry, 1).count > 0;
        if (is_there && !is_elsewhere)
            return true;
    }
    return false;
}

static bool lay_out(Pivot *pivot, Error *error) {
    Text placed = {0};
    for (const Side *side = &pivot->down; side; side = side == &pivot->down ? &pivot->across : NULL)
        for (size_t i = 0; i < side->fields.count; i++)
            text_append_item(&placed, " ", side->fields.items[i]);
    if (!needs_timeline(pivot))
        pivot->count = entries_drop_timeline(pivot->entries, pivot->count, text_string(&placed));
    pivot->count = entries_drop_repeats(pivot->entries, pivot->count, text_string(&placed));
    if (pivot->summarises)
        drop_valueless(pivot);
    Naming naming = naming_make(pivot->entries, pivot->count, text_string(&placed));
    place_other_fields(pivot, &naming.varying);
    group_side(&pivot->down, pivot->entries, pivot->count);
    group_side(&pivot->across, pivot->entries, pivot->count);
    size_t cells = pivot->down.grouping.count * pivot->across.grouping.count * pivot->value_count;
    if (cells > CELL_LIMIT) {
        error_set(error, ERROR_USAGE, "%zu cells are past the limit of %d; choose rows with --where", cells,
                  CELL_LIMIT);
    } else {
        pivot->unit = shared_unit(pivot->entries, pivot->count);
        print_title(pivot, &naming.shared);
    }
    naming_free(&naming);
    text_free(&placed);
    return error_ok(error);
}

bool pivot_print(const TableRequest *request, Entry entries[], size_t count, Error *error) {
    Pivot pivot = {request, entries, count, .grid = {request->format}};
    if (parse_values(&pivot, error) && take_fields(&pivot, "--rows", &request->rows, &pivot.down, error) &&
        take_fields(&pivot, "--columns", &request->columns, &pivot.across, error) && lay_out(&pivot, error)) {
        add_columns(&pivot);
        add_lines(&pivot);
        grid_finish(&pivot.grid);
        print_notes(&pivot);
    }
    grouping_free(&pivot.down.grouping);
    grouping_free(&pivot.across.grouping);
    words_free(&pivot.down.fields);
    words_free(&pivot.across.fields);
    free(pivot.values);
    return error_ok(error);
}
