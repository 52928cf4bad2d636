#include "base/columns.h"

#include "base/layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct Filler {
    Sheet *sheet;
    const Layout *layout;
    bool has_column;
    Array *array;
    uint64_t count;
    bool has_negative, needs_unsigned, needs_float;
    SheetWitness total; /* a row that seems to sum up the others */
    bool has_total;     /* its label leaves no doubt, wherever it stands */
    double sum;         /* of the last column */
} Filler;

/* Where the first cell is not read, it may be a label such as #1001. Sets `error` if that is in doubt. */
static bool is_comment(const Filler *filler, const SheetRow *row, Width width, Error *error) {
    const Layout *layout = filler->layout;
    const char *cell = row->cells[0], *rest = cell + 1;
    if (!outline_has_hash(cell))
        return false;
    bool among_hashes = *layout->first.start.text == '#';
    if ((!layout->begin && !among_hashes) || width.cells == 1 || !*rest || *rest == '#')
        return true;
    bool is_apart = *rest == ' ', is_numbered = sheet_is_number(rest + is_apart);
    bool among_labels = !layout->first.starts_with_number;
    bool fits = outline_widths_agree(width, layout->first.width) && layout->begin < width.used &&
                (among_labels ? outline_looks_numeric : sheet_is_number)(row->cells[layout->begin]);
    if (is_apart ? !(fits && is_numbered && among_labels) : !fits && !is_numbered)
        return true;
    if (*row->text == '"' || among_hashes || (!is_apart && is_numbered && among_labels))
        return false;
    sheet_fail(filler->sheet, row->line, error,
               "'%s' is ambiguous, a label or a comment; put a label in quotes, or start a comment with ##",
               sheet_label(cell).text);
    return true;
}

static bool is_one_of(const char *cell, const char *const *words) {
    size_t length = strcspn(cell, ":(");
    length -= length && cell[length - 1] == ' ';
    for (; *words; words++)
        if (strncasecmp(cell, *words, length) == 0 && !(*words)[length])
            return true;
    return false;
}

/* The last row sums up the others if its label says so, or if it has their sum and a label unlike theirs. */
static void note_total(Filler *filler, const SheetRow *row, double value) {
    static const char *const totals[] = {"total", "totals", "grand total", "subtotal", NULL};
    static const char *const summaries[] = {"sum", "mean", "average", "median", "all", NULL};
    const Outline *first = &filler->layout->first;
    const char *label = row->cells[size_min(first->indent, row->count - 1)];
    bool has_sum = value && fabs(value - filler->sum) <= 1e-9 * fabs(value);
    filler->sum += value;
    if (filler->has_total)
        return;
    bool is_word = isalpha((unsigned char)*label);
    filler->has_total = is_word && is_one_of(label, totals);
    filler->total.line = 0;
    if (filler->has_total || (is_word && is_one_of(label, summaries)) ||
        (has_sum && (!*label || (first->starts_with_number && !outline_looks_numeric(label)))))
        filler->total = (SheetWitness){row->line, sheet_label(label)};
}

static bool refuse_cell(const Filler *filler, uint64_t line, size_t index, const char *cell, Error *error) {
    bool is_rounded = sheet_is_number(cell), has_others = filler->layout->end - filler->layout->begin > 1;
    const char *problem = is_rounded
                              ? "has more digits than f64 holds, and the numbers are not all 64-bit integers"
                          : *cell ? "is not a number, or not in the range of f64"
                                  : "is empty";
    return error_set(error, ERROR_USAGE, "%s, line %" PRIu64 ", column %zu: %s %s; %s, or %s",
                     filler->sheet->name, line, index + 1,
                     *cell ? label_printf("'%.43s'", sheet_label(cell).text).text : "the cell", problem,
                     is_rounded ? "end it with e0 to have it rounded" : "write a plain number or nan",
                     has_others ? "pick one column with --column" : "remove the line");
}

/* Stops without an error at the first number that an array of integers cannot hold. */
static bool store_cell(Filler *filler, const SheetRow *row, size_t index, SheetNumber *number, Error *error) {
    const char *cell = index < row->count ? row->cells[index] : "";
    bool is_float = filler->array->type == TYPE_F64;
    if (!sheet_read_number(filler->sheet, row->line, cell, false, number) || (is_float && number->is_rounded))
        return refuse_cell(filler, row->line, index, cell, error);
    if (is_float) {
        ((double *)filler->array->data)[filler->count++] = number->value;
        return true;
    }
    bool is_negative = number->value < 0;
    filler->has_negative |= is_negative;
    filler->needs_unsigned |= number->magnitude - is_negative > INT64_MAX;
    filler->needs_float = !number->is_integer || (filler->has_negative && filler->needs_unsigned);
    ((uint64_t *)filler->array->data)[filler->count++] = is_negative ? -number->magnitude : number->magnitude;
    return !filler->needs_float;
}

static bool fill_row(const SheetRow *row, void *context, Error *error) {
    Filler *filler = context;
    const Layout *layout = filler->layout;
    const Outline *first = &layout->first;
    if (row->line < layout->first_line)
        return true;
    Width width = outline_trim(filler->sheet, row);
    if (is_comment(filler, row, width, error))
        return error_ok(error);
    if (filler->has_column ? !outline_widths_agree(width, first->width)
                           : width.used > layout->end || width.cells < layout->end)
        return sheet_fail(filler->sheet, row->line, error,
                          "the row that starts '%s' has %zu cell%s, but line %" PRIu64
                          " has %zu; give every row as many, or start a note with ##",
                          sheet_label(row->cells[0]).text, width.used, plural(width.used), first->line,
                          first->width.used);
    for (size_t i = 0; !filler->has_column && i < size_min(layout->begin, first->indent); i++)
        if (*row->cells[i])
            return refuse_cell(filler, first->line, i, "", error);
    SheetNumber number = {0};
    for (size_t i = layout->begin; i < layout->end; i++)
        if (!store_cell(filler, row, i, &number, error))
            return false;
    if (layout->begin > first->indent)
        note_total(filler, row, number.value);
    return true;
}

/* As integers and, if they do not all fit, again as floats. */
// NOLINTNEXTLINE(misc-no-recursion): floats need no further try
static bool fill(Filler *filler, Type type, Error *error) {
    *filler = (Filler){filler->sheet, filler->layout, filler->has_column, filler->array};
    filler->array->type = type;
    return sheet_visit(filler->sheet, fill_row, filler, error) &&
           (!filler->needs_float || fill(filler, TYPE_F64, error));
}

/* No more than the lines allow, and a value takes at least two bytes of text. */
static uint64_t most_values(const Sheet *sheet, uint64_t width) {
    const char *text = sheet->text.start;
    uint64_t size = (uint64_t)(sheet->text.end - text), lines = 1;
    for (uint64_t i = 1; i < size; i++)
        lines += (text[i - 1] == '\n') | ((text[i - 1] == '\r') & (text[i] != '\n'));
    return size_min(lines * width, size / 2 + 1);
}

static bool read_values(Sheet *sheet, const Layout *layout, bool has_column, Array *array, Error *error) {
    Filler filler = {sheet, layout, has_column, array};
    uint64_t width = size_max(layout->end - layout->begin, 1);
    array->type = TYPE_I64;
    array->shape = (Shape){1, {most_values(sheet, width)}};
    if (!array_allocate(array, error) || (layout->first.line && !fill(&filler, TYPE_I64, error)) ||
        !sheet_check_mark(sheet, error) || (sheet_was_misread(sheet) && !fill(&filler, TYPE_I64, error)))
        return false;
    if (filler.needs_unsigned)
        array->type = TYPE_U64;
    array->shape = width > 1 ? (Shape){2, {filler.count / width, width}} : (Shape){1, {filler.count}};
    return !filler.total.line ||
           sheet_fail(sheet, filler.total.line, error,
                      "the row that starts '%s' looks like a total or an average; remove it, or rename it",
                      filler.total.cell.text);
}

bool columns_read(const char *name, Bytes text, const char *column, Array *array, Error *error) {
    Sheet sheet;
    Layout layout = {0};
    bool ok = sheet_open(name, text, &sheet, error) && layout_find(&sheet, column, &layout, error) &&
              read_values(&sheet, &layout, column != NULL, array, error);
    array->headings = layout.headings;
    sheet_close(&sheet);
    return ok;
}
