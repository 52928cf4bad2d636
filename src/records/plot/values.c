#include "src/records/plot/figure.h"

#include "base/suggest.h"

#include <math.h>
#include <strings.h>

const Column speedup_column = {"against", COLUMN_NUMBER}, step_column = {"step", COLUMN_NUMBER};

bool figure_find_y(const char *name, bool has_against, const Column **y, Error *error) {
    *y = has_against && strcasecmp(name, "speedup") == 0 ? &speedup_column
         : strcasecmp(name, "step") == 0                 ? &step_column
                                                         : column_find_value(name);
    if (*y && column_is_numeric(*y))
        return true;
    Words names = {0};
    words_split(&names, "time step", ' ');
    for (size_t i = 0; i < ROW_COLUMNS; i++)
        if (row_columns[i].kind == COLUMN_NUMBER)
            words_add(&names, row_columns[i].name);
    suggest_fail(error, name, &names, "use one of", "--y: '%.80s' is not a numeric column", name);
    words_free(&names);
    return false;
}

static double positive(double value) {
    return value > 0 && isfinite(value) ? value : NAN;
}

Ratio figure_value(const Entry *entry, const Column *y) {
    if (y == &speedup_column || y == &step_column)
        return y == &step_column ? entry_step(entry) : entry_speedup(entry);
    return (Ratio){entry->row->status == STATUS_OK ? positive(row_number(entry->row, y)) : NAN, NAN};
}

double figure_ceiling(const Row *row, const Column *y) {
    if (y->offset == offsetof(Row, rate))
        return positive(row->ceiling);
    if (y->offset == offsetof(Row, median_ns))
        return positive(row->median_ns * row->rate / row->ceiling);
    return y->offset == offsetof(Row, of_peak) ? 1 : NAN;
}
