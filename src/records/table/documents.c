/* A grid as Markdown, LaTeX or CSV. */
#include "src/records/table/grid.h"

#include "src/records/markup.h"
#include "src/records/writer.h"

#include <stdio.h>
#include <string.h>

static bool is_right(const GridColumn *column) {
    return column->role == GRID_NUMBER || column->role == GRID_KEY_NUMBER;
}

static void print_escaped(TableFormat format, const char *text) {
    (format == TABLE_LATEX ? markup_latex : markup_markdown)(stdout, text);
}

void document_print_text(TableFormat format, const char *text) {
    /* At the start of a paragraph, "- " and "1. " would open a list, and four blanks a block of code. */
    size_t digits = strspn(text, "0123456789");
    if (format == TABLE_MARKDOWN && text[digits] && strchr(digits ? ".)" : "-+ ", text[digits])) {
        printf("%.*s&#%d;", (int)digits, text, text[digits]);
        text += digits + 1;
    }
    print_escaped(format, text);
}

static void print_cells(const TableGrid *grid, const Words *cells) {
    static const char *const marks[][3] = {[TABLE_MARKDOWN] = {"| ", " | ", " |\n"},
                                           [TABLE_LATEX] = {"", " & ", " \\\\\n"},
                                           [TABLE_CSV] = {"", ",", "\n"}};
    for (size_t c = 0; c < grid->column_count; c++) {
        const char *cell = c < cells->count ? cells->items[c] : "";
        fputs(marks[grid->format][c > 0], stdout);
        if (grid->format == TABLE_CSV) {
            Text quoted = {0};
            writer_append_text(&quoted, cell);
            fputs(text_string(&quoted), stdout);
            text_free(&quoted);
        } else {
            print_escaped(grid->format, cell);
        }
    }
    fputs(marks[grid->format][2], stdout);
}

void document_print_grid(const TableGrid *grid) {
    Words headings = {0};
    Text alignment = {0};
    for (const GridColumn *column = grid->columns; column < grid->columns + grid->column_count; column++) {
        words_add(&headings, column->heading);
        text_append(&alignment, "%s",
                    grid->format == TABLE_LATEX ? (is_right(column) ? "r" : "l")
                    : is_right(column)          ? " ---: |"
                                                : " --- |");
    }
    if (grid->format == TABLE_LATEX)
        printf("\\noindent\\begin{tabular}{%s}\n\\hline\n", text_string(&alignment));
    print_cells(grid, &headings);
    if (grid->format == TABLE_LATEX)
        puts("\\hline");
    else if (grid->format == TABLE_MARKDOWN)
        printf("|%s\n", text_string(&alignment));
    for (size_t i = 0; i < grid->line_count; i++)
        print_cells(grid, &grid->lines[i].cells);
    if (grid->format == TABLE_LATEX)
        puts("\\hline\n\\end{tabular}");
    words_free(&headings);
    text_free(&alignment);
}
