/* Numbers and missing values as spreadsheets write them. Nothing here depends on the locale. */
#include "base/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Enough for any double written out in full. */
enum { DIGIT_LIMIT = 1100, EXPONENT_LIMIT = 100000 };

/* A number as digits times a power of ten. */
typedef struct Decimal {
    char digits[DIGIT_LIMIT + 16];
    int count, exponent;
    uint64_t integer; /* the digits' value, unless `overflowed` */
    bool overflowed;
} Decimal;

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool accept(const char **cursor, const char *wanted) {
    if (**cursor != *wanted || strncmp(*cursor, wanted, strlen(wanted)) != 0)
        return false;
    *cursor += strlen(wanted);
    return true;
}

/* Returns whether the sign is a minus. */
static bool read_sign(const char **cursor) {
    return !accept(cursor, "+") && (accept(cursor, "-") || accept(cursor, "\u2212"));
}

/* Returns how many there were. Digits past the limit stay unread, and so fail the number. */
static int read_digits(const char **cursor, Decimal *decimal) {
    int before = decimal->count;
    for (; is_digit(**cursor) && decimal->count < DIGIT_LIMIT; ++*cursor) {
        decimal->digits[decimal->count++] = **cursor;
        decimal->overflowed |= __builtin_mul_overflow(decimal->integer, 10, &decimal->integer);
        decimal->overflowed |= __builtin_add_overflow(decimal->integer, **cursor - '0', &decimal->integer);
    }
    return decimal->count - before;
}

/* Groups have three digits; in India, all but the last have two. */
static bool read_whole_part(const char **cursor, char mark, Decimal *decimal) {
    const char *separators[] = {mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    int first = read_digits(cursor, decimal);
    if (!first || first > 3 || decimal->digits[0] == '0' || !**cursor || **cursor == mark)
        return true;
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        if (!accept(cursor, separators[i]))
            continue;
        int inner = read_digits(cursor, decimal), last = inner;
        while (last == inner && accept(cursor, separators[i]))
            last = read_digits(cursor, decimal);
        return last == 3 && (inner == 3 || (inner == 2 && first <= 2 && *separators[i] == ','));
    }
    return true;
}

static bool read_exponent(const char **cursor, Decimal *decimal) {
    bool negative = read_sign(cursor), any = is_digit(**cursor);
    int exponent = 0;
    for (; is_digit(**cursor); ++*cursor)
        if (exponent < EXPONENT_LIMIT)
            exponent = 10 * exponent + (**cursor - '0');
    decimal->exponent += negative ? -exponent : exponent;
    return any;
}

static double decimal_value(Decimal *decimal) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Both operands are exact, so the one division rounds correctly. */
    if (!decimal->overflowed && decimal->integer <= UINT64_C(1) << 53 && decimal->exponent <= 0 &&
        -decimal->exponent < (int)COUNT_OF(powers))
        return (double)decimal->integer / powers[-decimal->exponent];
    snprintf(decimal->digits + decimal->count, sizeof decimal->digits - DIGIT_LIMIT, "e%d",
             decimal->exponent);
    return strtod(decimal->digits, NULL);
}

/* Whether the double gives back the first `count` digits, leaving aside the zeros at their ends. */
static bool keeps_digits(const char *digits, int count, double value) {
    for (; count && *digits == '0'; count--)
        digits++;
    while (count && digits[count - 1] == '0')
        count--;
    char back[DIGIT_LIMIT + 16];
    snprintf(back, sizeof back, "%.*e", count - 1, value);
    return *back == *digits && memcmp(back + 2, digits + 1, (size_t)count - 1) == 0;
}

static bool read_word(const char *word, double sign, SheetNumber *number) {
    bool is_nan = strcasecmp(word, "nan") == 0;
    *number = (SheetNumber){.value = is_nan ? NAN : sign * INFINITY};
    return is_nan || strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0;
}

static bool parse(const char *cell, char mark, SheetNumber *number) {
    double sign = read_sign(&cell) ? -1 : 1;
    if (!is_digit(*cell) && *cell != mark)
        return read_word(cell, sign, number);
    /* The digits are left unset: clearing them would cost more than the parsing. */
    Decimal decimal;
    decimal.count = decimal.exponent = 0;
    decimal.integer = 0;
    decimal.overflowed = false;
    const char *start = cell;
    if (!read_whole_part(&cell, mark, &decimal))
        return false;
    bool has_groups = cell - start > decimal.count;
    bool is_integer = !*cell && !decimal.overflowed;
    const char *fraction = cell + (*cell == mark);
    if (*cell == mark) {
        cell++;
        decimal.exponent = -read_digits(&cell, &decimal);
    }
    /* Fortran writes D for E. */
    if (*cell && strchr("eEdD", *cell)) {
        cell++;
        if (has_groups || !read_exponent(&cell, &decimal))
            return false;
    }
    if (*cell || !decimal.count)
        return false;
    double value = decimal_value(&decimal);
    if (isinf(value) || (value == 0 && (decimal.integer || decimal.overflowed)))
        return false;
    bool is_rounded = value >= 0x1p53 && !fraction[strspn(fraction, "0")] &&
                      !keeps_digits(decimal.digits, decimal.count, value);
    *number = (SheetNumber){sign * value, decimal.integer, is_integer, is_rounded};
    return true;
}

bool sheet_number(const char *cell, char mark, double *value) {
    SheetNumber number;
    if (!parse(cell, mark, &number))
        return false;
    *value = number.value;
    return true;
}

bool sheet_is_number(const char *cell) {
    SheetNumber number;
    return parse(cell, '.', &number) || parse(cell, ',', &number);
}

bool sheet_is_missing(const char *cell) {
    static const char *const spellings[] = {"",     "nan",  "NA", "N/A", "n.a.",    "#N/A", "#NV", "<NA>",
                                            "null", "None", "-",  "--",  "missing", "?",    "."};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcasecmp(cell, spellings[i]) == 0)
            return true;
    return false;
}

static bool parse_as(const char *cell, char mark, bool is_whole, SheetNumber *number) {
    return parse(cell, mark, number) && (!is_whole || number->value == floor(number->value));
}

static void witness(SheetWitness *first, uint64_t line, const char *cell) {
    if (!first->line)
        *first = (SheetWitness){line, sheet_label(cell)};
}

/* For a cell that reads with this mark only. A spreadsheet that uses the comma leaves 1.5e-08 as it is. */
static void note_mark(Sheet *sheet, char mark, uint64_t line, const char *cell) {
    if (mark == '.' && strpbrk(cell, "eE"))
        sheet->has_exponent_point = true;
    else
        witness(mark == '.' ? &sheet->point : &sheet->comma, line, cell);
}

bool sheet_read_number(Sheet *sheet, uint64_t line, const char *cell, bool is_whole, SheetNumber *number) {
    char mark = sheet->comma.line ? ',' : '.', rival = sheet->comma.line ? '.' : ',';
    bool reads = parse_as(cell, mark, is_whole, number);
    if (reads && (sheet->comma.line || sheet->point.line || !strpbrk(cell, ".,")))
        return true;
    SheetNumber other;
    bool rival_reads = parse_as(cell, rival, is_whole, &other);
    if (reads && rival_reads)
        witness(strchr(cell, ',') ? &sheet->doubtful_comma : &sheet->doubtful_point, line, cell);
    else if (reads || rival_reads)
        note_mark(sheet, reads ? mark : rival, line, cell);
    if (!reads && rival_reads)
        *number = other;
    return reads || rival_reads;
}

bool sheet_was_misread(const Sheet *sheet) {
    return sheet->comma.line && (sheet->doubtful_point.line || sheet->doubtful_comma.line);
}

/* Without proof, 1.234 is what programs print, except between semicolons, the sign of a decimal comma. */
bool sheet_check_mark(const Sheet *sheet, Error *error) {
    const SheetWitness *point = &sheet->point, *comma = &sheet->comma;
    if (point->line && comma->line)
        return sheet_fail(sheet, comma->line, error,
                          "'%s' needs a decimal comma, but '%s' on line %" PRIu64
                          " needs a decimal point; use one of them throughout",
                          comma->cell.text, point->cell.text, point->line);
    const SheetWitness *doubt = !sheet->doubtful_comma.line && sheet->delimiter == ';'
                                    ? &sheet->doubtful_point
                                    : &sheet->doubtful_comma;
    return point->line || comma->line || sheet->has_exponent_point || !doubt->line ||
           sheet_fail(sheet, doubt->line, error,
                      "'%s' is ambiguous, decimals or thousands; write '%s0' for decimals, or remove the "
                      "thousands separators",
                      doubt->cell.text, doubt->cell.text);
}
