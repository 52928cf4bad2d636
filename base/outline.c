#include "base/outline.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In any language: #DIV/0!, #WERT!, #NOM?, #N/D. */
static bool is_failed_formula(const char *cell) {
    if (*cell != '#' || strpbrk(cell, "abcdefghijklmnopqrstuvwxyz"))
        return false;
    return strncmp(cell, "#N/", 3) == 0 || (!strchr(cell, ' ') && strchr("!?", cell[strlen(cell) - 1]));
}

bool outline_has_hash(const char *cell) {
    return *cell == '#' && !is_failed_formula(cell) && !sheet_is_missing(cell);
}

bool outline_looks_numeric(const char *cell) {
    if (sheet_is_number(cell) || is_failed_formula(cell) || (*cell && sheet_is_missing(cell)))
        return true;
    size_t letters = 0;
    bool has_digit = false;
    for (; *cell; cell++) {
        bool is_full_width_digit =
            strncmp(cell, "\xef\xbc", 2) == 0 && cell[2] >= '\x90' && cell[2] <= '\x99';
        has_digit |= isdigit((unsigned char)*cell) || is_full_width_digit;
        if (isalpha((unsigned char)*cell) && (!has_digit || ++letters > 3))
            return false;
    }
    return has_digit;
}

/* A # later in a row starts a comment only after a number and beside a blank: names hold them too, and so
 * does Microsoft's 1.#INF. */
static size_t cut_comment(const SheetRow *row, char delimiter) {
    for (size_t i = 0; i < row->count; i++) {
        char *cell = row->cells[i], *mark = strchr(cell, '#');
        if (!mark)
            continue;
        if (mark == cell) {
            bool stands_apart = delimiter == ' ' || cell[1] == ' ';
            if (i && stands_apart && outline_has_hash(cell) && sheet_is_number(row->cells[i - 1]))
                return i;
        } else if (mark[-1] != '.' || mark[1] == ' ') {
            while (mark > cell && isblank((unsigned char)mark[-1]))
                mark--;
            char cut = *mark;
            *mark = '\0';
            if (sheet_is_number(cell))
                return i + 1;
            *mark = cut;
        }
    }
    return row->count;
}

Width outline_measure(char *const *cells, size_t count) {
    Width width = {count, count};
    while (width.used && !*cells[width.used - 1])
        width.used--;
    return width;
}

Width outline_trim(const Sheet *sheet, const SheetRow *row) {
    return outline_measure(row->cells, cut_comment(row, sheet->delimiter));
}

/* "3 metres" is a spoiled value, but "2024 sales" is a name. */
static bool starts_with_quantity(const char *cell) {
    Label word = label_printf("%.*s", (int)strspn(cell, "+-0123456789.,"), cell);
    size_t length = strlen(word.text);
    bool is_year = length == 4 && atoi(word.text) >= 1900 && atoi(word.text) < 2100;
    return !is_year && sheet_is_number(word.text) && (cell[length] == ' ' || strpbrk(word.text, ".,"));
}

/* "Run 3" may head a file, but "about 1.5", or "about 3" under a header, is a spoiled value. */
static bool ends_with_quantity(const char *cell, bool is_first) {
    const char *tail = strrchr(cell, ' ');
    return tail && sheet_is_number(tail + 1) && (!is_first || strpbrk(tail, ".,"));
}

Outline outline_of(const SheetRow *row, Width width, bool is_first) {
    Outline outline = {.line = row->line, .width = width, .counts_columns = true, .is_fractional = true};
    while (!*row->cells[outline.indent])
        outline.indent++;
    const char *start = row->cells[outline.indent];
    outline.start = sheet_label(start);
    if (!sheet_number(start, '.', &outline.key) && !sheet_number(start, ',', &outline.key))
        outline.key = NAN;
    outline.starts_with_number = outline_looks_numeric(start) && !outline_has_hash(start);
    outline.may_be_value = width.used == 1 && ends_with_quantity(start, is_first);
    for (size_t i = outline.indent; i < width.used; i++) {
        const char *cell = row->cells[i];
        outline.has_number = outline.has_number || outline_looks_numeric(cell);
        outline.may_be_value |= !outline.has_number && starts_with_quantity(cell);
        outline.is_fractional = outline.is_fractional && strchr(cell, '.');
        outline.counts_columns =
            outline.counts_columns && strcmp(cell, label_printf("%zu", i - outline.indent).text) == 0;
    }
    size_t quotes = 0, length = (size_t)(row->text_end - row->text);
    for (size_t i = 0; *row->text == '"' && i < length; i++)
        quotes += row->text[i] == '"';
    outline.has_quoted_label = quotes && quotes < 2 * width.used;
    outline.is_indented = *row->text == ' ';
    outline.has_blank_after_comma = memmem(row->text, length, ", ", 2);
    return outline;
}
