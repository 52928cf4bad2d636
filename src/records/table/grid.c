#include "src/records/table/grid.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/records/utf8.h"

#include <stdlib.h>

/* A longer key ends its line, and the figures follow on the next, so that one long name spoils nothing. */
enum { GAP = 2, WIDEST_CELL = 48, LEAST_ROOM = 24, LEAST_PROSE = 5, TEXT_LIMIT = 2000 };

static char *printable(const char *text) {
    Text clean = {0};
    utf8_append_printable(&clean, text, TEXT_LIMIT);
    return clean.data ? clean.data : memory_copy_string("");
}

GridColumn *grid_add_column(TableGrid *grid, const char *heading, GridRole role, int width) {
    GridColumn *column = MEMORY_APPEND(grid->columns, grid->column_count);
    *column = (GridColumn){printable(heading), role, width};
    return column;
}

GridLine *grid_add_line(TableGrid *grid) {
    return MEMORY_APPEND(grid->lines, grid->line_count);
}

void grid_add_cell(TableGrid *grid, const char *text) {
    char *clean = printable(text);
    words_add(&grid->lines[grid->line_count - 1].cells, clean);
    free(clean);
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static bool is_key(const GridColumn *column) {
    return column->role == GRID_KEY || column->role == GRID_KEY_NUMBER;
}

/* Gives the columns that the keys take. */
static int set_widths(TableGrid *grid, int limit) {
    int keys = -GAP;
    for (size_t c = 0; c < grid->column_count; c++) {
        GridColumn *column = &grid->columns[c];
        column->width = larger(column->width, terminal_columns(column->heading));
        for (const GridLine *line = grid->lines; line < grid->lines + grid->line_count; line++)
            if (c < line->cells.count)
                column->width = larger(column->width, terminal_columns(line->cells.items[c]));
        int most = is_key(column) ? larger(limit - LEAST_ROOM - keys - GAP, 1) : WIDEST_CELL;
        most = most > WIDEST_CELL ? WIDEST_CELL : most;
        column->width = column->width > most ? most : column->width;
        keys += is_key(column) ? GAP + column->width : 0;
    }
    return keys;
}

/* Sets the widths and the blocks, and gives the columns that the first block takes; all, if there are more.
 */
static int lay_out(TableGrid *grid) {
    const GridColumn *end = grid->columns + grid->column_count;
    int limit = terminal_width(stdout), keys = set_widths(grid, limit), used = 0;
    int room = limit - keys - (end[-1].role == GRID_PROSE ? LEAST_PROSE : 0);
    size_t block = 0;
    for (GridColumn *column = grid->columns; column < end; column++) {
        if (is_key(column) || column->role == GRID_PROSE)
            continue;
        int together = GAP + column->width;
        for (const GridColumn *next = column + 1; !column->is_joined && next < end && next->is_joined; next++)
            together += GAP + next->width;
        if (used && used + (together <= room ? together : GAP + column->width) > room) {
            block++;
            used = 0;
        }
        used += GAP + column->width;
        column->block = block;
    }
    return block ? limit : keys + used;
}

int grid_room(TableGrid *grid) {
    return larger(terminal_width(stdout) - lay_out(grid) - GAP, 0);
}

/* Text that is printed in pieces, whose blanks wait until something follows them. */
typedef struct Cursor {
    int column, limit;
} Cursor;

static void print_at(Cursor *cursor, int start, const char *text) {
    int columns = terminal_columns(text);
    if (!columns)
        return;
    start = larger(start, cursor->column ? cursor->column + 1 : 0);
    if (start + columns > cursor->limit && cursor->column) {
        putchar('\n');
        cursor->column = 0;
        start = larger(cursor->limit - columns, 0);
    }
    printf("%*s", start - cursor->column, "");
    if (columns > cursor->limit) {
        terminal_wrap(stdout, text, start, GAP);
        cursor->column = 0;
    } else {
        fputs(text, stdout);
        cursor->column = start + columns;
    }
}

static void print_line(const TableGrid *grid, const GridLine *line, size_t block) {
    Cursor cursor = {0, terminal_width(stdout)};
    const char *tail = block ? NULL : line->remark;
    int start = 0;
    fputs(line->style ? terminal_style(line->style) : "", stdout);
    for (size_t c = 0; c < line->cells.count && c < grid->column_count; c++) {
        const GridColumn *column = &grid->columns[c];
        const char *cell = line->cells.items[c];
        if (!is_key(column) && column->block != block)
            continue;
        if (column->role == GRID_PROSE) {
            tail = cell;
            break;
        }
        if (cursor.column > start + GAP) {
            putchar('\n');
            cursor.column = 0;
        }
        bool is_right = column->role == GRID_NUMBER || column->role == GRID_KEY_NUMBER;
        print_at(&cursor, start + (is_right ? column->width - terminal_columns(cell) : 0), cell);
        start += column->width + GAP;
    }
    Text rest = {0};
    if (tail && *tail)
        text_append(&rest, "%*s%s", larger(start - cursor.column, 1), "", tail);
    text_append(&rest, "%s", line->style ? terminal_style(TERMINAL_PLAIN) : "");
    terminal_wrap(stdout, text_string(&rest), cursor.column,
                  start > cursor.limit - LEAST_ROOM ? cursor.limit - 2 * LEAST_ROOM : start);
    text_free(&rest);
}

static void print_lines(const TableGrid *grid, size_t first, size_t block) {
    GridLine headings = {0};
    for (size_t c = 0; c < grid->column_count; c++)
        words_add(&headings.cells, grid->columns[c].heading);
    if (!first)
        print_line(grid, &headings, block);
    for (const GridLine *line = grid->lines + first; line < grid->lines + grid->line_count; line++) {
        if (line->has_gap)
            putchar('\n');
        if (!block || !line->remark)
            print_line(grid, line, block);
    }
    words_free(&headings.cells);
}

void grid_show(TableGrid *grid) {
    if (grid->format != TABLE_TEXT || grid->shown_count == grid->line_count)
        return;
    if (!grid->shown_count)
        lay_out(grid);
    print_lines(grid, grid->shown_count, 0);
    grid->shown_count = grid->line_count;
}

void grid_finish(TableGrid *grid) {
    grid_show(grid);
    if (grid->format != TABLE_TEXT && grid->line_count)
        document_print_grid(grid);
    bool has_figures = false;
    for (size_t i = 0; i < grid->line_count; i++)
        has_figures |= !grid->lines[i].remark;
    for (size_t c = 0, block = 0; c < grid->column_count; c++) {
        if (grid->format == TABLE_TEXT && has_figures && grid->columns[c].block > block) {
            putchar('\n');
            print_lines(grid, 0, ++block);
        }
    }
    for (size_t c = 0; c < grid->column_count; c++)
        free(grid->columns[c].heading);
    for (size_t i = 0; i < grid->line_count; i++) {
        words_free(&grid->lines[i].cells);
        free(grid->lines[i].remark);
    }
    free(grid->columns);
    free(grid->lines);
    *grid = (TableGrid){grid->format};
}

void grid_print_sentence(TableFormat format, const char *text, const char *style) {
    char *clean = printable(text);
    if (format == TABLE_TEXT) {
        terminal_print(4, "%s%s%s", style ? terminal_style(style) : "", clean,
                       style ? terminal_style(TERMINAL_PLAIN) : "");
    } else if (format != TABLE_CSV) {
        putchar('\n');
        document_print_text(format, clean);
        putchar('\n');
    }
    free(clean);
}

void grid_print_title(TableFormat format, const char *bold, const char *rest) {
    char *first = printable(bold), *second = printable(rest);
    if (format == TABLE_TEXT) {
        terminal_print(4, "%s%s%s%s", terminal_style(TERMINAL_BOLD), first, terminal_style(TERMINAL_PLAIN),
                       second);
    } else if (format != TABLE_CSV) {
        fputs(format == TABLE_LATEX ? "\\noindent\\textbf{" : "**", stdout);
        document_print_text(format, first);
        fputs(format == TABLE_LATEX ? "}" : "**", stdout);
        /* What follows starts with a comma, which is no markup. */
        document_print_text(format, second);
        fputs("\n\n", stdout);
    }
    free(first);
    free(second);
}
