#include "src/records/table/section.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/records/overlap.h"
#include "src/records/race.h"
#include "src/records/table/placing.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Answers get longer with the size, and a note's mark may follow. */
enum { ANSWER_GROWTH = 8, MARK_WIDTH = 4, LONGEST_HEADING = 20, MOST_BASELINES = 4 };

/* The variant, with whatever else tells each case from its neighbours. */
static Words name_lines(const Section *section, const Entry entries[], size_t count) {
    Words names = {0};
    for (size_t i = 0; i < count; i++) {
        Text name = {0};
        text_append(&name, "%s", entries[i].row->variant);
        naming_append_briefly(&name, &entries[i], &section->fields, " ");
        words_add(&names, text_string(&name));
        text_free(&name);
    }
    return names;
}

/* The caller frees them. */
static TableRow *find_companions(const Section *section, Entry entries[], size_t count) {
    TableRow *rows = memory_new(count, sizeof *rows);
    const Row **libraries = libraries_find(entries, count);
    if (section->against)
        steps_find(entries, count);
    Grouping pairs = grouping_by(entries, count, "size variant threads block chunk");
    for (size_t i = 0; i < count; i++) {
        const RowGroup *pair = &pairs.groups[pairs.group_of[i]];
        rows[i] = (TableRow){&entries[i], libraries[i]};
        for (size_t j = 0; j < pair->count && strcmp(entries[i].row->pipeline, "on") == 0; j++)
            if (overlap_baseline(entries[i].row, pair->entries[j].row, 1))
                rows[i].unpipelined = pair->entries[j].row;
    }
    grouping_free(&pairs);
    free(libraries);
    return rows;
}

static void print_title(const Section *section, const Entry *entry, const Words *shared) {
    const Row *row = entry->row;
    Text bold = {0}, rest = {0};
    entry_append_field(&bold, entry, "problem");
    text_append(&bold, "%s", *row->backend ? " on " : "");
    if (row_is_split(row))
        entry_append_field(&bold, entry, "split");
    else if (isnan(row->device_index) || entry_number(entry, "ranks") > 0)
        text_append(&bold, "%s", row->backend);
    else
        text_append(&bold, "%s:%.0f", row->backend, row->device_index);
    text_append(&rest, "%s%s", *row->device ? ", " : "", row->device);
    if (section->names_host && *row->host)
        text_append(&rest, ", host %s", row->host);
    Text settings = {0};
    for (size_t i = 0; i < shared->count; i++) {
        if (strcmp(shared->items[i], "threads") == 0 && row->threads > 0)
            text_append(&rest, ", %s", row_threads_label(row).text);
        else if (strcmp(shared->items[i], "cache") != 0)
            naming_append_field(&settings, entry, shared->items[i], ", ");
    }
    text_append(&rest, "%s%s", settings.length ? ", " : "", text_string(&settings));
    text_append(&rest, "%s", *row->pipeline ? ", host memory to host memory" : "");
    if (words_contain(shared, "cache") && *row->cache)
        text_append(&rest, ", %s cache", row->cache);
    text_append(&rest, "%s%s", *row->label ? ", " : "", row->label);
    if (section->names_file)
        text_append(&rest, ", %s", entry->file);
    if (section->has_started && section->format != TABLE_CSV)
        putchar('\n');
    grid_print_title(section->format, text_string(&bold), text_string(&rest));
    text_free(&settings);
    text_free(&bold);
    text_free(&rest);
}

static void add_key_columns(Section *section, const Entry plan[], size_t count) {
    Words names = name_lines(section, plan, count);
    size_t size_width = 0, name_width = 0;
    for (size_t i = 0; i < count; i++) {
        size_width = size_max(size_width, utf8_count(row_size_label(plan[i].row).text));
        name_width = size_max(name_width, utf8_count(names.items[i]));
        section->has_several_sizes |= strcmp(plan[i].row->size, plan->row->size) != 0;
    }
    section->has_sizes = size_width > 0;
    if (section->has_sizes)
        grid_add_column(&section->grid, "size", GRID_KEY_NUMBER, (int)size_width);
    grid_add_column(&section->grid,
                    words_contain(&section->fields, "pipeline") ? "variant, pipeline" : "variant", GRID_KEY,
                    (int)name_width);
    words_free(&names);
}

static void add_figure_columns(Section *section, Entry plan[], size_t count) {
    TableRow *rows = find_companions(section, plan, count);
    const char *unit = "rate";
    for (size_t i = 0; i < count; i++)
        unit = *plan[i].row->unit ? plan[i].row->unit : unit;
    Label against = label_printf("vs %s", section->against && strlen(section->against) < LONGEST_HEADING
                                              ? section->against
                                              : "baseline");
    size_t figure_count = 0;
    for (const FigureColumn *column = figure_columns; column->cell; column++) {
        bool *applies = MEMORY_APPEND(section->figures, figure_count);
        for (size_t i = 0; i < count; i++)
            *applies |= column->applies(&rows[i]);
        if (*applies)
            grid_add_column(&section->grid,
                            !column->heading   ? unit
                            : *column->heading ? column->heading
                                               : against.text,
                            GRID_NUMBER, section->has_several_sizes ? column->width : 0)
                ->is_joined = column->is_joined;
    }
    free(rows);
}

void section_open(Section *section, Entry plan[], size_t count) {
    Naming naming =
        naming_make(plan, count, "problem variant size backend machine device_index split label file");
    print_title(section, plan, &naming.shared);
    section->has_started = section->is_open = true;
    section->grid.format = section->format;
    section->fields = naming.varying;
    words_free(&naming.shared);
    add_key_columns(section, plan, count);
    add_figure_columns(section, plan, count);
}

/* Appends the marks of a row's warnings, in rising order. A new warning gets the next number. */
static void append_marks(Section *section, Text *text, const char *warnings, bool is_list) {
    Words items = {0};
    if (*warnings)
        words_split(&items, warnings, is_list ? ';' : '\n');
    size_t *numbers = memory_new(items.count, sizeof *numbers);
    for (size_t i = 0; i < items.count; i++)
        numbers[i] = words_intern(&section->notes, items.items[i] + (items.items[i][0] == ' '));
    for (size_t note = 0; note < section->notes.count; note++)
        for (size_t i = 0; i < items.count; i++)
            if (numbers[i] == note)
                text_append_item(text, " ", label_printf("[%zu]", note + 1).text);
    free(numbers);
    words_free(&items);
}

static void add_failure(Section *section, GridLine *line, const Row *row) {
    Text text = {0};
    text_append(&text, "%s", status_name(row->status));
    line->style = row->status == STATUS_SKIPPED ? TERMINAL_DIM : TERMINAL_RED;
    if (section->format == TABLE_TEXT) {
        text_append(&text, "%s", *row->reason ? ": " : "");
        utf8_append_printable(&text, row->reason, SIZE_MAX);
        line->remark = text.data;
    } else {
        append_marks(section, &text, row->reason, false);
        grid_add_cell(&section->grid, text.data);
        text_free(&text);
    }
}

static void add_line(Section *section, const TableRow *shown, const char *name, bool has_won) {
    const Row *row = shown->entry->row;
    GridLine *line = grid_add_line(&section->grid);
    if (section->has_sizes)
        grid_add_cell(&section->grid, row_size_label(row).text);
    grid_add_cell(&section->grid, name);
    if (row->status != STATUS_OK) {
        add_failure(section, line, row);
        return;
    }
    line->style = has_won ? TERMINAL_BOLD : NULL;
    for (const FigureColumn *column = figure_columns; column->cell; column++)
        if (section->figures[column - figure_columns])
            grid_add_cell(&section->grid, column->cell(shown).text);
}

/* The last column has each row's answer if the first size's answers fit, and the marks of its notes. */
static void add_answers(Section *section, const Entry entries[], size_t count) {
    TableGrid *grid = &section->grid;
    if (grid->line_count == count) {
        size_t longest = 0;
        for (size_t i = 0; i < count; i++)
            longest = size_max(longest, utf8_count(entries[i].row->answer));
        size_t needed = longest + MARK_WIDTH + (section->has_several_sizes ? ANSWER_GROWTH : 0);
        section->has_answers = longest && needed <= (size_t)grid_room(grid);
        grid_add_column(grid, section->has_answers ? "answer" : "", GRID_PROSE, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const Row *row = entries[i].row;
        if (row->status != STATUS_OK)
            continue;
        Text text = {0};
        utf8_append_printable(&text, section->has_answers ? row->answer : "", SIZE_MAX);
        append_marks(section, &text, row->reason, true);
        words_add(&grid->lines[grid->line_count - count + i].cells, text_string(&text));
        text_free(&text);
    }
}

/* Where the answers have no column, one stands for all: the tuned variant's, or else the last. */
static void note_answer(Section *section, const Entry entries[], const Words *names) {
    size_t chosen = SIZE_MAX;
    bool all_agree = true;
    for (size_t i = 0; i < names->count && !section->has_answers; i++) {
        if (entries[i].row->status != STATUS_OK || !*entries[i].row->answer)
            continue;
        all_agree &= chosen == SIZE_MAX || strcmp(entries[i].row->answer, entries[chosen].row->answer) == 0;
        chosen = chosen != SIZE_MAX && row_has_flag(entries[chosen].row, FLAG_TUNED) ? chosen : i;
    }
    if (chosen == SIZE_MAX)
        return;
    text_free(&section->answer);
    text_append(&section->answer, "Answer%s%s", all_agree ? "" : " of ",
                all_agree ? "" : names->items[chosen]);
    if (section->has_several_sizes)
        text_append(&section->answer, " at %s", row_size_label(entries->row).text);
    text_append(&section->answer, ": %s", entries[chosen].row->answer);
}

/* Of the fastest pipelined case. */
static void note_overlap(Section *section, const TableRow rows[], const Words *names) {
    const TableRow *best = NULL;
    for (const TableRow *shown = rows; shown < rows + names->count; shown++) {
        const Row *row = shown->entry->row;
        if (strcmp(row->pipeline, "on") == 0 && row->status == STATUS_OK && !isnan(row->upload_ns) &&
            !row_is_split(row) && isnan(entry_number(shown->entry, "ranks")) &&
            (!best || row->median_ns < best->entry->row->median_ns))
            best = shown;
    }
    if (!best)
        return;
    text_free(&section->overlap);
    text_append(&section->overlap, "%s at %s: ", names->items[best - rows],
                row_size_label(best->entry->row).text);
    overlap_explain(&section->overlap, best->entry->row, best->unpipelined);
}

/* Says which row a speed-up is over, where that is not a line of this section. */
static void note_baselines(Section *section, const Entry entries[], size_t count) {
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        bool is_here = !entry->against || entry->row->status != STATUS_OK;
        for (size_t i = 0; i < count; i++)
            is_here |= entries[i].row == entry->against;
        if (is_here || section->baselines.count == MOST_BASELINES)
            continue;
        Text text = {0};
        naming_append_baseline(&text, entry);
        words_intern(&section->baselines, text_string(&text));
        text_free(&text);
    }
}

void section_add(Section *section, Entry entries[], size_t count) {
    Words names = name_lines(section, entries, count), placings = {0};
    TableRow *rows = find_companions(section, entries, count);
    bool *has_won = memory_new(count, sizeof *has_won);
    winners_add(&section->winners, entries, &names, has_won);
    size_t first = section->grid.line_count;
    for (size_t i = 0; i < count; i++)
        add_line(section, &rows[i], names.items[i], has_won[i]);
    section->grid.lines[first].has_gap = first && count > 3;
    add_answers(section, entries, count);
    grid_show(&section->grid);
    note_answer(section, entries, &names);
    note_overlap(section, rows, &names);
    note_baselines(section, entries, count);
    /* At the largest size at which the user's code ran. */
    placing_describe(&placings, entries, &names);
    if (placings.count) {
        words_free(&section->placings);
        section->placings = placings;
    }
    free(has_won);
    free(rows);
    words_free(&names);
}

static void print_and_free(const Section *section, Text *sentence, const char *style) {
    if (sentence->length)
        grid_print_sentence(section->format, sentence->data, style);
    text_free(sentence);
}

void section_close(Section *section) {
    if (!section->is_open)
        return;
    /* A document has no use for an empty column. */
    if (section->format != TABLE_TEXT && !section->has_answers && !section->notes.count)
        free(section->grid.columns[--section->grid.column_count].heading);
    grid_finish(&section->grid);
    Text text = {0};
    for (size_t i = 0; i < section->notes.count; i++) {
        text_append(&text, "[%zu] %s", i + 1, section->notes.items[i]);
        print_and_free(section, &text, TERMINAL_DIM);
    }
    for (size_t i = 0; i < section->baselines.count; i++)
        text_append(&text, "%s%s", i ? "; or over " : "The speed-up is over ", section->baselines.items[i]);
    print_and_free(section, &text, NULL);
    print_and_free(section, &section->answer, NULL);
    winners_finish(&section->winners, section->format);
    print_and_free(section, &section->overlap, NULL);
    for (size_t i = 0; i < section->placings.count; i++)
        grid_print_sentence(section->format, section->placings.items[i], NULL);
    words_free(&section->placings);
    words_free(&section->baselines);
    words_free(&section->notes);
    words_free(&section->fields);
    free(section->figures);
    *section = (Section){section->format, section->against, section->names_host, section->names_file, true};
}

void section_print_verdicts(TableFormat format, const Entry entries[], size_t count) {
    const Row **all = memory_new(count, sizeof(const Row *));
    for (size_t i = 0; i < count; i++)
        all[i] = entries[i].row;
    size_t race_count;
    Race *races = races_find(all, count, &race_count);
    for (size_t i = 0; i < race_count; i++) {
        Text text = {0};
        text_append(&text, "Verdict for ");
        race_name(&text, &races[i]);
        text_append(&text, ": ");
        race_verdict(&text, &races[i]);
        if (!i && format == TABLE_TEXT)
            putchar('\n');
        grid_print_sentence(format, text.data, NULL);
        text_free(&text);
    }
    races_free(races, race_count);
    free(all);
}
