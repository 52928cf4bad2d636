/* The rule throughout: what is skipped must be plainly not data. Anything doubtful counts as data, and so is
 * either read or refused with its line. */
#include "base/layout.h"

#include "base/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE_ROWS = 100, NAMES_BYTES = 400 };

typedef struct Search {
    Sheet *sheet;
    const char *column;
    bool takes_hashes;         /* whether a row such as #1001,10 counts as data */
    Outline rows[SAMPLE_ROWS]; /* the first that are not comments */
    const Outline *end;
    const Outline *first, *above; /* the first row that is plainly data, and the one before; may be NULL */
    bool is_one_column, is_ragged;
    SheetWitness split; /* the first number that the delimiter would cut */
    uint64_t header_line;
    Words names; /* on that line, one for each cell */
} Search;

static bool sample_row(const SheetRow *row, void *context, Error *error) {
    (void)error;
    Search *search = context;
    Width width = outline_trim(search->sheet, row);
    const char *cell = row->cells[0];
    size_t count = (size_t)(search->end - search->rows);
    bool is_label = search->takes_hashes && *cell == '#' && !strchr("# ", cell[1]);
    bool is_heading = !count && strcmp(cell, "#") == 0 && strchr(",;", search->sheet->delimiter);
    if (outline_has_hash(cell) && !(width.used > 1 && (is_label || is_heading)))
        return true;
    /* An empty cell that is written as "" is a missing value. */
    search->rows[count] = width.used
                              ? outline_of(row, width, !count)
                              : (Outline){row->line, {1, 1}, .has_number = true, .starts_with_number = true};
    return ++search->end < search->rows + SAMPLE_ROWS;
}

/* A word and then numbers, such as "Run 3", is a title if it is unlike the data in width, and a header or
 * bare numbers follow. So is an empty cell above another title. */
static bool is_title(const Outline *row, const Outline *last) {
    for (; !*row->start.text; row++)
        if (row == last)
            return false;
    if (!row->has_number || row->starts_with_number || row->width.used == last->width.used)
        return !row->has_number;
    for (const Outline *later = row + 1; later < last; later++)
        if (!later->has_number && later->width.used >= last->width.used)
            return true;
    return last->starts_with_number;
}

// NOLINTNEXTLINE(misc-no-recursion): once, with takes_hashes
static bool find_first_row(Search *search, Error *error) {
    search->end = search->rows;
    search->first = search->above = NULL;
    if (!sheet_visit(search->sheet, sample_row, search, error))
        return false;
    for (const Outline *row = search->rows; row < search->end; search->above = row++) {
        if (!is_title(row, search->end - 1)) {
            search->first = row;
            return true;
        }
    }
    if (!search->takes_hashes && (search->column || search->above)) {
        search->takes_hashes = true;
        return find_first_row(search, error);
    }
    return !search->above || sheet_fail(search->sheet, search->above->line, error,
                                        "'%s' is not a number, and no line before it has one; give one "
                                        "number or one matrix row a line",
                                        search->above->start.text);
}

typedef struct LineTest {
    Search *search;
    char delimiter;
    bool has_name; /* a whole line above the data is the column's name */
} LineTest;

static bool test_whole_line(const SheetRow *row, void *context, Error *error) {
    (void)error;
    LineTest *test = context;
    Search *search = test->search;
    Width width = outline_trim(search->sheet, row);
    const char *cell = row->cells[0];
    if (row->line < search->first->line)
        test->has_name |= search->column && strcasecmp(cell, search->column) == 0;
    if (row->line < search->first->line || !width.used || outline_has_hash(cell))
        return true;
    size_t pieces = 1;
    for (const char *cursor = cell; *cursor; cursor++)
        pieces += *cursor == test->delimiter;
    search->is_ragged |= pieces != search->first->width.used;
    if (pieces > 1 && !search->split.line)
        search->split = (SheetWitness){row->line, sheet_label(cell)};
    /* Nobody writes a number of over 20 digits in groups, and ",0" is pandas' header for a series. */
    search->is_one_column = width.used == 1 && pieces <= 7 && sheet_is_number(cell) &&
                            cell[strlen(cell) - 1] != ',' && strcmp(cell, ",0") != 0;
    return search->is_one_column;
}

/* Lines such as 1,5 and 1 234 are one number or two. The header or --column tells which, or nothing does. */
static bool settle_single_column(Search *search, Error *error) {
    Sheet whole_lines = *search->sheet, *sheet = search->sheet;
    LineTest test = {search, sheet->delimiter};
    if (sheet->has_sep_line || !strchr(", ", sheet->delimiter))
        return true;
    whole_lines.delimiter = '\t';
    if (!sheet_visit(&whole_lines, test_whole_line, &test, &(Error){0}) || !search->is_one_column ||
        !search->split.line)
        return true;
    const Outline *above = search->above;
    bool has_commas = sheet->delimiter == ',';
    if (test.has_name || (above && (has_commas ? above->width.cells == 1 : search->is_ragged))) {
        sheet->delimiter = '\t';
        return find_first_row(search, error);
    }
    /* One name may have blanks in it, or a comma and a blank: "mass (kg)", "mass, kg". */
    bool has_header = has_commas && above && above->width.used == search->first->width.used &&
                      !above->has_blank_after_comma;
    if (!search->is_ragged && (has_header || (search->column && strcmp(search->column, "1") != 0)))
        return true;
    return sheet_fail(
        sheet, search->split.line, error,
        "'%s' is ambiguous, one number or several; add a first line 'sep=;' for one, or 'sep=%c' for several",
        search->split.cell.text, sheet->delimiter);
}

/* 0 unless --column is the number of a column. */
static size_t column_number(const Search *search) {
    const char *column = search->column;
    size_t number = !column || column[strspn(column, "0123456789")] ? 0 : strtoull(column, NULL, 10);
    return number <= search->first->width.cells ? number : 0;
}

/* How many of `names` --column names; `position` gets the last. A column's number is no name, except beside
 * an index, where pandas heads the columns 0, 1, 2 ... */
static size_t count_matches(const Search *search, const Words *names, size_t *position) {
    size_t count = 0;
    if (!search->column || !*search->column || !names->count || (column_number(search) && *names->items[0]))
        return 0;
    for (size_t i = 0; i < names->count; i++) {
        if (strcasecmp(names->items[i], search->column) == 0) {
            *position = i;
            count++;
        }
    }
    return count;
}

/* Whether the first cells of the data go 0, 1, 2 ... or 1, 2, 3 ... */
static bool counts_rows(const Search *search) {
    const Outline *first = search->first;
    for (const Outline *row = first; row < search->end; row++)
        if (row->key != first->key + (double)(row - first))
            return false;
    return first->key == 0 || first->key == 1;
}

/* What pandas, R and readr call a column of row labels. */
static bool is_unnamed(const char *name) {
    return !*name || strncmp(name, "Unnamed: 0", 10) == 0 || strcmp(name, "...1") == 0;
}

/* The row's cells as names, or none if it is not as wide as the data. numpy.savetxt puts them in a comment,
 * and R's write.table has no cell above its quoted row labels. A lone # before a tab may start a comment or
 * head the row numbers. */
static Words names_in(const Search *search, const SheetRow *row) {
    char delimiter = search->sheet->delimiter;
    size_t skipped =
        strcmp(row->cells[0], "#") == 0 && (delimiter == ' ' || (delimiter == '\t' && !counts_rows(search)));
    Width width = outline_measure(row->cells + skipped, row->count - skipped), data = search->first->width;
    bool is_from_r = *row->text == '"' && search->first->has_quoted_label && width.cells + 1 == data.cells;
    Words names = {0};
    if (is_from_r)
        words_add(&names, "");
    for (size_t i = 0; (is_from_r || outline_widths_agree(width, data)) && i < width.used; i++)
        words_add(&names, row->cells[skipped + i] + (i ? 0 : strspn(row->cells[skipped], "# ")));
    return names;
}

/* The header is the last row above the data that has the column's name or, failing that, names every column.
 * If there is none, --column may find its name in a first row such as name,2023,2024. */
static bool find_header(const SheetRow *row, void *context, Error *error) {
    (void)error;
    Search *search = context;
    const Outline *first = search->first;
    bool is_above = row->line < first->line, is_comment = *row->cells[0] == '#';
    if (!is_above && (search->header_line || (first->starts_with_number && !first->indent)))
        return false;
    Words names = names_in(search, row), earlier = search->names;
    size_t position;
    bool is_full = is_above && names.count >= first->width.used &&
                   !(is_comment && names.count && sheet_is_number(names.items[names.count - 1]));
    bool is_settled = earlier.count && (is_comment || count_matches(search, &earlier, &position) ||
                                        (earlier.count > 1 && is_unnamed(earlier.items[0])));
    if (count_matches(search, &names, &position) || (is_full && !is_settled)) {
        search->names = names;
        search->header_line = row->line;
        names = earlier;
    }
    words_free(&names);
    return is_above;
}

/* Delimiters inside unquoted numbers show as data that is wider than its header, and so does an index that
 * has no cell in it. Titles are full of blanks, so with that delimiter only such an index is suspect. */
static bool check_width_above(const Search *search, Error *error) {
    const Outline *above = search->above, *first = search->first;
    if (!above || search->header_line >= above->line || outline_widths_agree(above->width, first->width))
        return true;
    if (above->width.cells + 1 == first->width.cells &&
        ((first + 1 < search->end && counts_rows(search)) || (above->is_indented && !first->is_indented)))
        return sheet_fail(
            search->sheet, above->line, error,
            "the row that starts '%s' is ambiguous, a title or a header without the index; start a "
            "title with #, or give the index the heading 'index'",
            above->start.text);
    return above->width.used < above->indent + 2 || search->sheet->delimiter == ' ' ||
           sheet_fail(search->sheet, above->line, error,
                      "the row that starts '%s' has %zu cells, but line %" PRIu64
                      " has %zu; make them agree, or start a title with #",
                      above->start.text, above->width.used, first->line, first->width.used);
}

static bool choose_column(const Search *search, Layout *layout, Error *error) {
    Label column = sheet_label(search->column);
    layout->begin = column_number(search) - 1;
    size_t matches = count_matches(search, &search->names, &layout->begin);
    layout->end = layout->begin + 1;
    if (matches > 1)
        return sheet_fail(search->sheet, search->header_line, error,
                          "%zu columns are named '%s'; give --column a number", matches, column.text);
    if (matches || column_number(search))
        return true;
    Text names = {0};
    for (size_t i = 0; i < search->names.count && names.length < NAMES_BYTES; i++)
        text_append_item(&names, ", ", sheet_label(search->names.items[i]).text);
    error_set(error, ERROR_USAGE, "%s has no column '%s'; give --column a number from 1 to %zu%s%s%s",
              search->sheet->name, column.text, search->first->width.cells,
              names.length ? ", or one of: " : "", text_string(&names),
              suggest_hint(search->column, &search->names).text);
    text_free(&names);
    return false;
}

/* All but an index and empty, unnamed columns at the edges. */
static bool choose_columns(const Search *search, Layout *layout, Error *error) {
    const Outline *first = search->first;
    const Words *names = &search->names;
    size_t begin = 0;
    while (begin + 1 < names->count && is_unnamed(names->items[begin]))
        begin++;
    bool is_doubtful = begin > first->indent + 1 && !*names->items[first->indent + 1];
    for (const Outline *row = first; begin > first->indent && row < search->end; row++)
        if (is_doubtful || (row->indent == first->indent && row->key > floor(row->key)))
            return sheet_fail(
                search->sheet, row->line, error,
                "the row that starts '%s' is ambiguous, since a column without a name may be an index "
                "or values; name it on line %" PRIu64 ", or remove it",
                row->start.text, search->header_line);
    const char *name = names->count > begin + 1 ? names->items[begin] : "";
    if (begin == first->indent && (strcasecmp(name, "index") == 0 || strcmp(name, "level_0") == 0))
        begin += counts_rows(search);
    layout->begin = names->count ? begin : first->indent;
    layout->end = size_max(first->width.used, names->count);
    return true;
}

/* Where cells go unread, a row of words under the header may be data whose number is missing or spoiled. */
static uint64_t find_first_line(const Search *search, const Layout *layout) {
    const Outline *first = search->first, *above = search->above;
    size_t position;
    if (count_matches(search, &search->names, &position))
        return search->header_line + 1;
    if (above && above->may_be_value && above->width.used == first->width.used &&
        (first->width.used == 1 || !first->starts_with_number))
        return above->line;
    bool has_unread = first->width.cells > 1 && (search->column || layout->begin > first->indent);
    bool has_words = !first->starts_with_number || search->sheet->delimiter != ' ';
    size_t named = search->header_line ? first->width.used : size_max(layout->end, 2);
    for (const Outline *row = search->rows; has_unread && has_words && row < first; row++) {
        if (row->line == search->header_line ||
            (search->column && !row->has_number && row->width.used >= named &&
             outline_widths_agree(row->width, first->width)))
            return row->line + 1;
        if (row->line > search->header_line && row->width.cells == first->width.cells &&
            (row->has_number || !first->starts_with_number))
            return row->line;
    }
    return above ? above->line + 1 : 1;
}

/* pandas heads columns without names 0, 1, 2 ..., after an empty cell if there is an index. */
static bool settle_numeric_header(Search *search, Error *error) {
    const Outline *first = search->first;
    if (search->above || first + 1 == search->end || first[1].indent || first->indent > 1 ||
        first->width.used < 2)
        return true;
    if (first->indent && first->counts_columns) {
        search->above = search->first++;
        return true;
    }
    bool is_doubtful =
        first->indent ? column_number(search)
                      : first->counts_columns && first[1].is_fractional && search->sheet->delimiter != ' ';
    return !is_doubtful ||
           sheet_fail(
               search->sheet, first->line, error,
               "the row that starts '%s' is ambiguous, a header or values; remove a header, or put one "
               "above values",
               first->start.text);
}

bool layout_find(Sheet *sheet, const char *column, Layout *layout, Error *error) {
    *layout = (Layout){0};
    Search search = {.sheet = sheet, .column = column};
    if (!find_first_row(&search, error) || !search.first)
        return error_ok(error);
    if (settle_single_column(&search, error) && settle_numeric_header(&search, error) &&
        sheet_visit(sheet, find_header, &search, error) && check_width_above(&search, error) &&
        (column ? choose_column : choose_columns)(&search, layout, error)) {
        layout->first = *search.first;
        layout->first_line = find_first_line(&search, layout);
        for (size_t i = layout->begin; layout->end <= search.names.count && i < layout->end; i++)
            words_add(&layout->headings, search.names.items[i]);
    }
    words_free(&search.names);
    return error_ok(error);
}
