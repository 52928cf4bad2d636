/* Two passes: the first checks every cell and settles the decimal mark, the type and the size; the second
 * fills an array of exactly that size. */
#include "base/columns.h"

#include "base/layout.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* The first cell of some kind, for a message; `line` is 0 until there is one. */
typedef struct Witness {
    uint64_t line;
    Label cell;
} Witness;

/* The values, as they read with one decimal mark. */
typedef struct Reading {
    Witness proof; /* reads with this mark only */
    bool has_fraction, has_negative, needs_unsigned;
} Reading;

typedef struct Survey {
    const char *name;
    bool has_column;
    Layout layout;
    uint64_t rows;
    Reading point, comma;
    Witness doubtful_point, doubtful_comma; /* 1.234 and 1,234, which read with either mark */
    Witness total;                          /* the latest row, if it is labelled as a total */
} Survey;

typedef struct Filler {
    const Layout *layout;
    char mark;
    Array *array;
    uint64_t count;
} Filler;

static void witness(Witness *first, const SheetRow *row, const char *cell) {
    if (!first->line)
        *first = (Witness){row->line, layout_label(cell)};
}

static void note_value(Reading *reading, SheetNumber number) {
    bool negative = number.value < 0;
    reading->has_fraction |= !number.is_integer || (negative && number.magnitude - 1 > INT64_MAX);
    reading->has_negative |= negative;
    reading->needs_unsigned |= !negative && number.magnitude > INT64_MAX;
}

static bool refuse_cell(const Survey *survey, const SheetRow *row, size_t index, const char *cell,
                        Error *error) {
    bool has_others = survey->layout.end - survey->layout.begin > 1;
    Label problem = *cell ? label_printf("'%.43s' is not a number", layout_label(cell).text)
                          : label_printf("the cell is empty");
    return error_set(error, ERROR_USAGE,
                     "%s, line %" PRIu64 ", column %zu: %s; write a plain number or nan%s", survey->name,
                     row->line, index + 1, problem.text,
                     has_others ? ", or pick one column with --column" : ", or remove the line");
}

static bool survey_cell(Survey *survey, const SheetRow *row, const char *cell) {
    SheetNumber point = {0}, comma = {0};
    bool has_point = strchr(cell, '.'), has_mark = has_point || strchr(cell, ',');
    bool reads_with_point = sheet_number_exact(cell, '.', &point), reads_with_comma = reads_with_point;
    if (has_mark)
        reads_with_comma = sheet_number_exact(cell, ',', &comma);
    if (reads_with_point)
        note_value(&survey->point, point);
    if (reads_with_comma)
        note_value(&survey->comma, has_mark ? comma : point);
    if (reads_with_point != reads_with_comma)
        witness(reads_with_point ? &survey->point.proof : &survey->comma.proof, row, cell);
    else if (reads_with_point && has_mark)
        witness(has_point ? &survey->doubtful_point : &survey->doubtful_comma, row, cell);
    return reads_with_point || reads_with_comma;
}

static bool is_total(const char *cell) {
    static const char *const labels[] = {"total", "total:", "totals", "grand total", "sum", "sum:"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (strcasecmp(cell, labels[i]) == 0)
            return true;
    return false;
}

static bool survey_row(const SheetRow *row, void *context, Error *error) {
    Survey *survey = context;
    const Layout *layout = &survey->layout;
    Width width = layout_trim(row);
    if (row->line < layout->first_line || !width.used)
        return true;
    bool fits = survey->has_column ? layout_widths_agree(width, layout->width)
                                   : width.used <= layout->end && width.cells >= layout->end;
    for (size_t i = 0; fits && !survey->has_column && i < layout->begin; i++)
        if (*row->cells[i])
            return refuse_cell(survey, &(SheetRow){.line = layout->first_line}, i, "", error);
    if (!fits)
        return error_set(error, ERROR_USAGE,
                         "%s, line %" PRIu64 ": the row that starts '%s' has %zu cell%s, but line %" PRIu64
                         " has %zu; give every row as many, or start a note with #",
                         survey->name, row->line, layout_label(row->cells[0]).text, width.used,
                         width.used == 1 ? "" : "s", layout->first_line, layout->width.used);
    for (size_t i = layout->begin; i < layout->end; i++) {
        const char *cell = i < width.used ? row->cells[i] : "";
        if (!survey_cell(survey, row, cell))
            return refuse_cell(survey, row, i, cell, error);
    }
    survey->total.line = 0;
    if (survey->has_column && is_total(row->cells[0]))
        witness(&survey->total, row, row->cells[0]);
    survey->rows++;
    return true;
}

/* Without proof, 1.234 is what programs print, except between semicolons, the sign of a decimal comma. */
static bool choose_mark(const Survey *survey, char *mark, Error *error) {
    const Witness *point = &survey->point.proof, *comma = &survey->comma.proof;
    if (point->line && comma->line)
        return error_set(error, ERROR_USAGE,
                         "%s, line %" PRIu64 ": '%s' needs a decimal comma, but '%s' on line %" PRIu64
                         " needs a decimal point; use one of them throughout",
                         survey->name, comma->line, comma->cell.text, point->cell.text, point->line);
    *mark = comma->line ? ',' : '.';
    const Witness *doubt = !survey->doubtful_comma.line && survey->layout.delimiter == ';'
                               ? &survey->doubtful_point
                               : &survey->doubtful_comma;
    if (point->line || comma->line || !doubt->line)
        return true;
    return error_set(error, ERROR_USAGE,
                     "%s, line %" PRIu64
                     ": '%s' is ambiguous, decimals or thousands; write '%s0' for decimals, "
                     "or remove the thousands separators",
                     survey->name, doubt->line, doubt->cell.text, doubt->cell.text);
}

static Type choose_type(const Reading *reading) {
    if (reading->has_fraction || (reading->needs_unsigned && reading->has_negative))
        return TYPE_F64;
    return reading->needs_unsigned ? TYPE_U64 : TYPE_I64;
}

/* The header is the last row above the data that is as wide as it, even in a comment. */
static void keep_headings(const SheetRow *row, const Layout *layout, Words *headings) {
    size_t skipped = row->delimiter == ' ' && strcmp(row->cells[0], "#") == 0, count = row->count - skipped;
    if (count < layout->end || count < layout->width.used || count > layout->width.cells)
        return;
    words_free(headings);
    for (size_t i = layout->begin; i < layout->end; i++)
        words_add(headings, row->cells[skipped + i] + (i ? 0 : strspn(row->cells[skipped], "# ")));
}

static bool fill_row(const SheetRow *row, void *context, Error *error) {
    (void)error;
    Filler *filler = context;
    if (row->line < filler->layout->first_line)
        keep_headings(row, filler->layout, &filler->array->headings);
    if (row->line < filler->layout->first_line || !layout_trim(row).used)
        return true;
    for (size_t i = filler->layout->begin; i < filler->layout->end; i++, filler->count++) {
        SheetNumber number;
        sheet_number_exact(row->cells[i], filler->mark, &number);
        if (filler->array->type == TYPE_F64)
            ((double *)filler->array->data)[filler->count] = number.value;
        else
            ((uint64_t *)filler->array->data)[filler->count] =
                number.value < 0 ? -number.magnitude : number.magnitude;
    }
    return true;
}

bool columns_read(const char *name, Bytes text, const char *column, Array *array, Error *error) {
    Survey survey = {.name = name, .has_column = column != NULL};
    const Layout *layout = &survey.layout;
    Filler filler = {.layout = layout, .array = array};
    if (!layout_find(name, text, column, &survey.layout, error) ||
        !sheet_parse(name, text, layout->delimiter, survey_row, &survey, error) ||
        !choose_mark(&survey, &filler.mark, error))
        return false;
    if (survey.total.line)
        return error_set(error, ERROR_USAGE,
                         "%s, line %" PRIu64
                         ": the last row, '%s', looks like a total; remove it, or rename it",
                         name, survey.total.line, survey.total.cell.text);
    uint64_t width = layout->end - layout->begin;
    *array = (Array){.type = choose_type(filler.mark == '.' ? &survey.point : &survey.comma),
                     .shape = width > 1 ? (Shape){2, {survey.rows, width}} : (Shape){1, {survey.rows}}};
    return array_allocate(array, error) &&
           sheet_parse(name, text, layout->delimiter, fill_row, &filler, error);
}
